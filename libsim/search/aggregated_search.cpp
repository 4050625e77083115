#include <algorithm>
#include <limits>
#include <optional>

#include "search/modes.hpp"
#include "serving/conversations.hpp"
#include "specs/checks.hpp"

namespace llmsim {
namespace {

// More users mean more throughput, less speed and a longer TTFT. So the two ends of a run of the
// grid bound all that lies between, and a run whose bound is already beaten needs no look. The
// closed forms keep these trends to well within 2%. Where prompts are nearly all the work, a few
// users already fill a worker, and its throughput has a hump there of up to a tenth.
bool prompt_bound(const Demand& demand) { return demand.prompt > 48 * demand.decode_steps(); }
double margin_for(const Demand& demand) { return prompt_bound(demand) ? 1.15 : 1.02; }

/// What is known of a worker's grids before a look at them.
struct Prospect {
  std::size_t first = 0;        ///< Fewer users cannot reach the front.
  std::optional<double> speed;  ///< No point that reaches it has more.
};

/// One worker at one prefill chunk, over its grid of users.
class Sweep {
 public:
  Sweep(const Space& space, const Worker& worker, int chunk)
      : space_(&space), worker_(&worker), chunk_(chunk) {
    const Device& device = space.platform->device;
    const Demand& demand = space.resolved->demand;
    const MemoryAccount memory = memory_for(worker, Role::both, demand, chunk, device);
    seats_ = memory.max_sequences;
    if (seats_ > 0 && demand.remembered())
      caches_ = caches_of(worker, Role::both, demand, memory, device);
    batches_ = batch_grid(seats_);
    const Search& search = *space.search;
    if (seats_ == 0 || !search.concurrency) {
      size_ = batches_.size();
    } else {
      size_ = search.layout.dp
                  ? 1
                  : static_cast<std::size_t>(
                        std::min(*search.concurrency, search.gpus / worker.layout().worker_gpus()));
    }
  }

  /// Looks at both ends, and then between them wherever `front` and the limits leave hope, down to
  /// runs of `finest` points.
  void run(const Prospect& prospect, const std::vector<Candidate>& front, std::size_t finest,
           SearchState& state) {
    if (size_ == 0) return;
    const std::size_t first = std::min(prospect.first, size_ - 1);
    const End last = look(size_ - 1, front, state);
    const double most = margin_for(space_->resolved->demand) * last.full_throughput;
    if (first == last.index ||
        (prospect.speed &&
         most < space_->to_beat(front, *prospect.speed, worker_->layout().worker_gpus())))
      return;
    refine(look(first, front, state), last, front, finest, state);
  }

 private:
  struct Choice {
    int dp;
    int users;
  };
  struct End {
    std::size_t index;
    Candidate candidate;
    Time unheld_ttft;  ///< More users shorten the hold on a prompt, so only the rest is a bound.
    double full_throughput;  ///< Without what pre-emption takes from an overfull worker.
    double busy_users = 0;
    double per_user =
        0;  ///< The most throughput that one more of them adds, since misses only grow.
  };

  /// Workers are independent, so more than one changes nothing for a GPU unless users are pinned.
  [[nodiscard]] Choice choice_at(std::size_t index) const {
    const Search& search = *space_->search;
    if (search.concurrency)
      return {search.layout.dp.value_or(static_cast<int>(size_ - index)), *search.concurrency};
    const int dp = search.layout.dp.value_or(1);
    return {dp, dp * batches_[static_cast<int>(index)]};
  }

  End look(std::size_t index, const std::vector<Candidate>& front, SearchState& state) const {
    const auto [dp, users] = choice_at(index);
    const Demand& demand = space_->resolved->demand;
    Candidate candidate{.layout = worker_->layout(),
                        .concurrency = users,
                        .prefill_chunk = chunk_,
                        .worker = worker_};
    candidate.layout.dp = dp;
    const WorkerLoad load{.users = static_cast<double>(users),
                          .max_sequences = static_cast<double>(seats_),
                          .prefill_chunk = static_cast<double>(chunk_),
                          .closed = true};
    const SteadyState steady = loop_of(dp, load);
    const Time stay = steady.ttft + (demand.osl - 1) * steady.tpot;
    const bool counts_busy = demand.dialogue && !space_->search->concurrency;
    if (counts_busy) {
      candidate.concurrency = static_cast<int>(std::clamp<double>(
          steady.requests_per_s * (stay + demand.pause()).in(second) + 1e-6, 1, max_users));
    }
    candidate = landed(candidate, steady, demand.osl);
    ++state.evaluated;
    if (space_->within_limits(candidate) &&
        candidate.throughput >= space_->to_beat(front, candidate.speed, candidate.layout.gpus())) {
      space_->keep(candidate, state.front);
    }
    const double unmissed = std::max(1.0, steady.unmissed_requests_per_s / steady.requests_per_s);
    End end{index, candidate, steady.ttft - steady.held,
            unmissed * candidate.throughput / (1 - steady.recomputing_share), load.users};
    if (counts_busy) end.per_user = demand.osl / stay.in(second) / candidate.layout.gpus();
    return end;
  }

  /// Unless they are pinned, the users of a grid are those whom a request finds, and not those who
  /// pause.
  [[nodiscard]] SteadyState loop_of(int dp, const WorkerLoad& load) const {
    const Device& device = space_->platform->device;
    const Demand& demand = space_->resolved->demand;
    if (!demand.dialogue) return aggregated_loop(*worker_, dp, demand, load, device);
    const auto loop = [&](const Demand& served) {
      if (space_->search->concurrency) return paused_loop(*worker_, dp, served, load, device);
      SteadyState steady = loop_in_company(
          *worker_, served, {load.users / dp, load.max_sequences, load.prefill_chunk}, device);
      steady.requests_per_s *= dp;
      return steady;
    };
    return caches_ ? with_caches(*caches_, demand, dp, loop) : loop(demand);
  }

  void refine(const End& few, const End& many, const std::vector<Candidate>& front,
              std::size_t finest, SearchState& state) const {
    if (many.index - few.index <= finest) return;
    const double margin = margin_for(space_->resolved->demand);
    double most = std::max(few.full_throughput, many.full_throughput);
    if (caches_ && !space_->search->concurrency)
      most = std::min(most,
                      few.candidate.throughput + (many.busy_users - few.busy_users) * few.per_user);
    const Candidate hope{.speed = margin * std::max(few.candidate.speed, many.candidate.speed),
                         .throughput = margin * most,
                         .ttft = std::min(few.unheld_ttft, many.unheld_ttft) / margin};
    if (!space_->within_limits(hope) ||
        hope.throughput < space_->to_beat(front, hope.speed, few.candidate.layout.gpus()))
      return;
    const End middle = look((few.index + many.index) / 2, front, state);
    refine(few, middle, front, finest, state);
    refine(middle, many, front, finest, state);
  }

  const Space* space_;
  const Worker* worker_;
  int chunk_;
  int seats_ = 0;
  std::optional<Caches> caches_;
  BatchGrid batches_;
  std::size_t size_ = 0;
};

/// No schedule gives more than steps that are as large as any, and that mix prompts and decoding as
/// a request does.
double most_throughput(const Worker& worker, const Demand& demand, double chunk,
                       const Device& device) {
  const Layout& layout = worker.layout();
  const double piece = demand.prompt / std::ceil(demand.prompt / chunk);
  const double requests = chunk / demand.prompt;  // On each rank.
  Batch batch = decode_load(worker, demand, 1, device).batch;
  batch.decoding.count = requests * demand.decode_steps();
  batch.worker_tokens = batch.decode_tokens() * layout.attention_dp;
  batch = with_prompts(batch, demand, piece, chunk, chunk * layout.attention_dp);
  const Time pace = worker_step(worker, batch, demand, device).pace;
  return requests * layout.attention_dp * demand.osl / pace.in(second) / layout.worker_gpus();
}

/// Empty if a worker cannot reach the front. It is no faster than if prompts were free, and gives
/// no more than if its GPUs only decoded, nor than `most_throughput`.
std::optional<Prospect> prospect_of(const Space& space, DecodeCurve& curve, int largest_chunk,
                                    const std::vector<Candidate>& front) {
  const Demand& demand = space.resolved->demand;
  if (demand.osl <= 1) return Prospect{};
  const Worker& worker = curve.worker();
  const int gpus = worker.layout().worker_gpus();
  const BatchGrid grid = batch_grid(curve.seats());
  const double margin = margin_for(demand);
  std::optional<double> ceiling;
  constexpr int shortest_run = 3;  // Splitting these would take more looks than it saves.
  const auto first_hope = [&](const auto& self, int low, int high) -> std::optional<Prospect> {
    const double speed = margin * curve.speed_at(grid[low]);
    if (speed < space.search->min_tok_s_per_user.value_or(0)) return std::nullopt;
    const double least = space.to_beat(front, speed, gpus);
    if (margin * curve.throughput_at(grid[high]) < least) return std::nullopt;
    if (!ceiling) ceiling = most_throughput(worker, demand, largest_chunk, space.platform->device);
    if (margin * *ceiling < least) return std::nullopt;
    if (high - low <= shortest_run) return Prospect{static_cast<std::size_t>(low), speed};
    const int middle = (low + high) / 2;
    const std::optional<Prospect> found = self(self, low, middle);
    return found ? found : self(self, middle, high);
  };
  const std::optional<Prospect> found =
      first_hope(first_hope, 0, static_cast<int>(grid.size()) - 1);
  // Pinned users make a grid of workers, and pauses and humps bend the trends.
  const bool plain = !space.search->concurrency && !demand.dialogue && !prompt_bound(demand);
  return found && !plain ? Prospect{} : found;
}

}  // namespace

void search_aggregated(const Space& space, std::span<DecodeCurve> curves, SearchState& state) {
  const std::vector<int> chunks = chunk_grid(*space.search, space.platform->device);
  const auto pass = [&](std::span<DecodeCurve> wave, std::size_t finest, std::size_t chunk_stride) {
    std::vector<SearchState> found(wave.size());
    const auto sweep = [&](std::size_t i) {
      if (!wave[i].worker().offered.has(Role::both)) return;
      const auto prospect = prospect_of(space, wave[i], chunks.back(), state.front);
      if (!prospect) return;
      for (std::size_t c = (chunks.size() - 1) % chunk_stride; c < chunks.size(); c += chunk_stride)
        Sweep(space, wave[i].worker(), chunks[c]).run(*prospect, state.front, finest, found[i]);
      found[i].front = pareto_set(std::move(found[i].front));
    };
    const auto share = [&](std::size_t more) {
      return 0.6 +
             0.4 *
                 static_cast<double>(static_cast<std::size_t>(wave.data() - curves.data()) + more) /
                 static_cast<double>(curves.size());
    };
    space.crew->for_each(wave.size(), sweep, space.stretch(share(0), share(wave.size())));
    state.add(found);
  };

  // A rough look at the likeliest workers gives the fine one something to prune by.
  constexpr std::size_t likeliest = 80;
  pass(curves.first(std::min(likeliest, curves.size())), 12, 4);
  for (const std::span<DecodeCurve> wave : waves_of(curves)) pass(wave, 1, 1);
}

}  // namespace llmsim
