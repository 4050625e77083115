#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>
#include <utility>

#include "search/modes.hpp"
#include "search/prefill_pools.hpp"
#include "serving/pools.hpp"
#include "specs/checks.hpp"

namespace llmsim {
namespace {

// A decode worker and its batch fix the speed of a point, whatever the pools' sizes. So the search
// goes through those pairs from the fastest down, and for each asks only whether some pair of pools
// gives more throughput than anything faster did.

constexpr double rounding = 1 + 1e-9;  // Keeps a bound from cutting off its own equal.

/// A decode worker at one batch.
struct Decoder {
  const Worker* worker = nullptr;
  int batch = 0;
  bool full = false;  ///< No more sequences fit.
  Time decode_time;
  double speed = 0;
  double hope = 0;  ///< The throughput if prefill could be bought by the fraction of a GPU.
};

std::vector<Decoder> hopeful_decoders(const Space& space, DecodeCurve& curve,
                                      const PrefillPools& pools,
                                      const std::vector<Candidate>& front) {
  const Demand& demand = space.resolved->demand;
  const Worker& worker = curve.worker();
  // Pinned users may settle on any batch.
  const std::optional<int> users = space.search->concurrency;
  const BatchGrid grid = batch_grid(curve.seats());
  const std::size_t batches =
      users ? static_cast<std::size_t>(std::min(curve.seats(), *users)) : grid.size();
  // The GPUs that one worker leaves must feed it.
  const int gpus = space.search->gpus;
  const int left = gpus - worker.layout().worker_gpus();
  const double most_fed = rounding * pools.most_within(left);
  if (most_fed == 0) return {};
  const double ceiling = demand.osl * pools.best_rate_per_gpu() * left / gpus;
  const auto look = [&](std::size_t index) {
    const int batch = users ? static_cast<int>(index) + 1 : grid[static_cast<int>(index)];
    const Time time = curve.time_at(batch);
    const double gpu_seconds =
        worker.layout().worker_gpus() * time.in(second) / batch + 1 / pools.best_rate_per_gpu();
    return Decoder{.worker = &worker,
                   .batch = batch,
                   .full = batch == curve.seats(),
                   .decode_time = time,
                   .speed = curve.speed_at(batch),
                   .hope = rounding * std::min(ceiling, demand.osl / gpu_seconds)};
  };
  const double least =
      space.tally != nullptr ? space.tally->to_beat_from(worker.layout().worker_gpus() + 1) : 0;
  const auto promising = [&](double speed, double hope) {
    return speed >= space.search->min_tok_s_per_user.value_or(0) &&
           hope >= std::max(least, space.to_beat(front, speed));
  };

  const auto fed = [&](const Decoder& decoder) {
    return (decoder.batch - 1) / decoder.decode_time.in(second) <= most_fed;
  };

  // Speed falls and hope rises with the batch, so the ends of a run bound all between them.
  std::vector<Decoder> kept;
  const auto refine = [&](const auto& self, std::size_t low, const Decoder& few, std::size_t high,
                          const Decoder& many) {
    if (high - low <= 1 || !fed(few) || !promising(few.speed, many.hope)) return;
    const std::size_t index = (low + high) / 2;
    const Decoder middle = look(index);
    if (fed(middle) && promising(middle.speed, middle.hope)) kept.push_back(middle);
    self(self, low, few, index, middle);
    self(self, index, middle, high, many);
  };
  const Decoder first = look(0);
  if (promising(first.speed, first.hope)) kept.push_back(first);
  if (batches == 1) return kept;
  const Decoder last = look(batches - 1);
  if (fed(last) && promising(last.speed, last.hope)) kept.push_back(last);
  refine(refine, 0, first, batches - 1, last);
  return kept;
}

/// Finds the pools that give one decoder the most throughput, if that is at least `to_beat`.
class Pairing {
 public:
  Pairing(const Space& space, const PrefillPools& pools, const Decoder& decoder, double to_beat)
      : space_(&space), pools_(&pools), decoder_(&decoder), to_beat_(to_beat) {}

  SearchState run() {
    const Search& search = *space_->search;
    const int width = decoder_->worker->layout().worker_gpus();
    const int most = std::min(search.layout.dp.value_or(search.gpus), (search.gpus - 1) / width);
    for (int workers = most; workers >= search.layout.dp.value_or(1); --workers)
      try_decode_pool(workers, workers * width);
    found_.front = pareto_set(std::move(found_.front));
    return std::move(found_);
  }

 private:
  void try_decode_pool(int workers, int decode_gpus) {
    const Search& search = *space_->search;
    const DecodePool pool{.workers = static_cast<double>(workers),
                          .batch = static_cast<double>(decoder_->batch),
                          .decode_time = decoder_->decode_time};
    // Whole users leave fewer than one seat empty; pinned ones, fewer than one in each worker.
    const double empty_seats = search.concurrency ? workers : 1;
    const double least_rate =
        (pool.workers * pool.batch - empty_seats) / pool.decode_time.in(second);
    const double least_capacity =
        search.concurrency ? 0 : pool.requests_per_s() / most_prefill_load / rounding;
    const double tokens_each = rounding * space_->resolved->demand.osl;
    const double most_tokens = pool.requests_per_s() * tokens_each;
    const auto needed = [&](int gpus) {
      return std::max(least_rate, to_beat_ * gpus / tokens_each);
    };

    for (int gpus = decode_gpus + 1; gpus <= search.gpus; ++gpus) {
      if (space_->tally != nullptr) to_beat_ = space_->tally->to_beat(gpus);
      if (most_tokens / gpus < to_beat_) break;
      if (pools_->most_on(gpus - decode_gpus) < needed(gpus)) continue;
      for (const PrefillPools::Choice& choice : pools_->of_size(gpus - decode_gpus)) {
        const double least = std::max(needed(gpus), least_capacity);
        if (choice.capacity < least) break;
        if (!space_->pairs(pools_->worker(choice).layout(), decoder_->worker->layout())) continue;
        for (const Reader& reader : pools_->readers(choice)) {
          if (choice.workers * second >= least * reader.rates.interval)
            try_pools(pool, reader, choice.workers, gpus);
        }
      }
    }
  }

  void try_pools(const DecodePool& pool, const Reader& reader, int readers, int gpus) {
    const Demand& demand = space_->resolved->demand;
    const int workers = static_cast<int>(pool.workers);
    const bool one_system = space_->platform->system.name == space_->prefill_platform->system.name;
    if (!transfer_) transfer_ = transfer_end(*decoder_->worker, demand, space_->platform->device);
    PrefillPath prefill_path = make_intake(
        reader.cached ? reader.cached->rates_at(pool.requests_per_s() / readers, pool.decode_time)
                      : reader.rates,
        readers, reader.transfer, workers, *transfer_,
        share_a_domain(one_system, gpus, space_->platform->device));
    prefill_path.pause = demand.pause();
    const double filling = users_to_fill(prefill_path, pool);
    const std::optional<int> users = users_for(prefill_path, pool, filling);
    if (!users) return;
    // Fewer users wait no longer, so they keep at least their share of a full pool's rate.
    const Time least_ttft = intake_time(
        prefill_path, pool.requests_per_s() * std::min(1.0, *users / filling) / rounding);
    if (!space_->within_limits(
            {.speed = rounding * decoder_->speed, .ttft = least_ttft / rounding}))
      return;
    const Time least_cycle = pool.decode_time + least_ttft + demand.pause();
    if (rounding * *users * demand.osl / least_cycle.in(second) / gpus < to_beat_) return;

    Candidate candidate{.layout = decoder_->worker->layout(),
                        .concurrency = *users,
                        .prefill_chunk = reader.prefill_chunk,
                        .prefill = reader.worker->layout(),
                        .worker = decoder_->worker,
                        .reader = reader.worker};
    candidate.layout.dp = workers;
    candidate.prefill->dp = readers;
    candidate = landed(candidate, settle_loop(prefill_path, pool, demand, *users), demand.osl);
    ++found_.evaluated;
    if (!space_->within_limits(candidate) || candidate.throughput < to_beat_) return;
    to_beat_ = candidate.throughput;
    space_->keep(candidate, found_.front);
  }

  /// The users at which the loop settles on this batch: the most that it seats, or the pinned ones.
  [[nodiscard]] std::optional<int> users_for(const PrefillPath& prefill_path,
                                             const DecodePool& pool, double filling) const {
    const std::optional<int> pinned = space_->search->concurrency;
    if (!pinned) {
      const bool keeps_up =
          pool.requests_per_s() * prefill_path.interval.in(second) <= most_prefill_load;
      return keeps_up && filling <= max_users ? std::optional(static_cast<int>(filling))
                                              : std::nullopt;
    }
    if (filling < *pinned && !decoder_->full) return std::nullopt;
    if (pool.batch == 1) return pinned;
    const double fewer = pool.batch - 1;
    const Time time =
        decode_time(*decoder_->worker, space_->resolved->demand, fewer, space_->platform->device);
    return users_to_fill(prefill_path,
                         {.workers = pool.workers, .batch = fewer, .decode_time = time}) < *pinned
               ? pinned
               : std::nullopt;
  }

  const Space* space_;
  const PrefillPools* pools_;
  const Decoder* decoder_;
  double to_beat_;
  std::optional<TransferEnd> transfer_;  ///< Most decoders never need it.
  SearchState found_;
};

void search_wave(const Space& space, std::span<DecodeCurve> wave, const PrefillPools& pools,
                 SearchState& state) {
  std::vector<std::vector<Decoder>> families(wave.size());
  const auto survey = [&](std::size_t i) {
    if (wave[i].worker().offered.has(Role::decode))
      families[i] = hopeful_decoders(space, wave[i], pools, state.front);
  };
  space.crew->for_each(wave.size(), survey, space.stretch(0.4, 0.6));
  using BySpeed = std::pair<double, const Decoder*>;
  std::vector<BySpeed> hopefuls;
  for (const Decoder& decoder : std::views::join(families))
    hopefuls.emplace_back(decoder.speed, &decoder);
  std::ranges::stable_sort(hopefuls, std::greater{}, &BySpeed::first);
  // A tally takes no heed of speed, and the slowest give it the most to prune by.
  if (space.tally != nullptr) std::ranges::reverse(hopefuls);

  // Each run of decoders is pruned by earlier waves and by its own faster ones.
  constexpr std::size_t run_length = 256;
  std::vector<SearchState> runs((hopefuls.size() + run_length - 1) / run_length);
  const auto pair_up = [&](std::size_t run) {
    double best = 0;
    for (const auto& [speed, decoder] :
         std::span(hopefuls).subspan(run * run_length) | std::views::take(run_length)) {
      best = std::max(best, space.to_beat(state.front, speed));
      if (decoder->hope < best) continue;
      const SearchState pairs = Pairing(space, pools, *decoder, best).run();
      runs[run].evaluated += pairs.evaluated;
      if (pairs.front.empty()) continue;
      best = pairs.front.back().throughput;
      runs[run].front.push_back(pairs.front.back());
    }
  };
  space.crew->for_each(runs.size(), pair_up, space.stretch(0.4, 0.4));
  state.add(runs);
}

}  // namespace

void search_disaggregated(const Space& space, std::span<DecodeCurve> curves,
                          const std::vector<Worker>& readers, SearchState& state) {
  const auto width = [](const DecodeCurve& curve) { return curve.worker().layout().worker_gpus(); };
  const PrefillPools pools(
      space, readers, space.search->gpus - width(*std::ranges::min_element(curves, {}, width)));
  if (pools.best_rate_per_gpu() == 0) return;
  for (const std::span<DecodeCurve> wave : waves_of(curves)) search_wave(space, wave, pools, state);
}

}  // namespace llmsim
