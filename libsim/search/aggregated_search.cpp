#include <algorithm>

#include "search/parallel.hpp"
#include "search/space.hpp"
#include "serving/aggregated.hpp"

namespace llmsim {
namespace {

// More users mean more throughput, less speed and a longer TTFT. So the two ends of a run of the
// grid bound all that lies between, and a run whose bound is already beaten needs no look. The
// closed forms keep these trends to well within this margin.
constexpr double margin = 1.02;

/// One worker at one prefill chunk, over its grid of users.
class Sweep {
 public:
  Sweep(const Space& space, const Worker& worker, int chunk)
      : space_(&space), worker_(&worker), chunk_(chunk) {
    const Device& device = space.platform->device;
    seats_ = memory_account(worker, reserved_context(space.service->demand, device), chunk, device)
                 .max_sequences;
    if (seats_ == 0) return;
    // Workers are independent, so more than one changes nothing for a GPU unless users are pinned.
    const int dp = space.search->layout.dp.value_or(1);
    if (const auto users = space.search->concurrency) {
      const int most = space.search->layout.dp.value_or(
          std::min(*users, space.search->gpus / worker.layout().worker_gpus()));
      for (int workers = most; workers >= dp; --workers) grid_.push_back({workers, *users});
    } else {
      for (const int batch : batch_grid(seats_)) grid_.push_back({dp, dp * batch});
    }
  }

  /// Looks at both ends, and then between them wherever `front` and the limits leave hope, down to
  /// runs of `finest` points.
  void run(const std::vector<Candidate>& front, std::size_t finest, Findings& findings) {
    if (grid_.empty()) return;
    const Candidate first = look(0, front, findings);
    if (grid_.size() > 1)
      refine({0, first}, {grid_.size() - 1, look(grid_.size() - 1, front, findings)}, front, finest,
             findings);
  }

 private:
  struct Choice {
    int dp;
    int users;
  };
  struct End {
    std::size_t index;
    Candidate candidate;
  };

  Candidate look(std::size_t index, const std::vector<Candidate>& front, Findings& findings) const {
    const auto [dp, users] = grid_[index];
    const Demand& demand = space_->service->demand;
    Candidate candidate{.layout = worker_->layout(), .concurrency = users, .prefill_chunk = chunk_};
    candidate.layout.dp = dp;
    const WorkerLoad load{.users = static_cast<double>(users),
                          .max_sequences = static_cast<double>(seats_),
                          .prefill_chunk = static_cast<double>(chunk_)};
    candidate =
        landed(candidate, aggregated_loop(*worker_, dp, demand, load, space_->platform->device),
               demand.osl);
    ++findings.evaluated;
    if (space_->within_limits(candidate) &&
        candidate.throughput >= space_->to_beat(front, candidate.speed)) {
      findings.front.push_back(candidate);
    }
    return candidate;
  }

  void refine(const End& few, const End& many, const std::vector<Candidate>& front,
              std::size_t finest, Findings& findings) const {
    if (many.index - few.index <= finest) return;
    const Candidate hope{
        .speed = margin * std::max(few.candidate.speed, many.candidate.speed),
        .throughput = margin * std::max(few.candidate.throughput, many.candidate.throughput),
        .ttft = std::min(few.candidate.ttft, many.candidate.ttft) / margin};
    if (!space_->within_limits(hope) || hope.throughput < space_->to_beat(front, hope.speed))
      return;
    const std::size_t index = (few.index + many.index) / 2;
    const End middle{index, look(index, front, findings)};
    refine(few, middle, front, finest, findings);
    refine(middle, many, front, finest, findings);
  }

  const Space* space_;
  const Worker* worker_;
  int chunk_;
  int seats_ = 0;
  std::vector<Choice> grid_;
};

}  // namespace

void search_aggregated(const Space& space, const std::vector<Worker>& workers, Findings& findings) {
  const std::vector<int> chunks = chunk_grid(*space.search, space.platform->device);

  // Each pass prunes by the passes before it and not by its own finds, so that the work done is the
  // same on any number of threads.
  struct Pass {
    std::size_t finest;
    std::size_t chunk_stride;
    double from;
    double to;
  };
  for (const Pass pass : {Pass{48, 4, 0, 0.05}, Pass{8, 4, 0.05, 0.15}, Pass{1, 1, 0.15, 0.6}}) {
    std::vector<Findings> found(workers.size());
    const auto sweep = [&](std::size_t i) {
      for (std::size_t c = (chunks.size() - 1) % pass.chunk_stride; c < chunks.size();
           c += pass.chunk_stride) {
        Sweep(space, workers[i], chunks[c]).run(findings.front, pass.finest, found[i]);
      }
      found[i].front = pareto_set(std::move(found[i].front));
    };
    parallel_for(workers.size(), space.threads, sweep, space.stretch(pass.from, pass.to));
    for (const Findings& part : found) {
      findings.evaluated += part.evaluated;
      findings.front.insert(findings.front.end(), part.front.begin(), part.front.end());
    }
    findings.front = pareto_set(std::move(findings.front));
  }
}

}  // namespace llmsim
