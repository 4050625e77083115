#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <vector>

#include "search/readers.hpp"

namespace llmsim {

/// Every prefill pool, by its size. Most workers read too slowly to matter, so each is timed at its
/// chunks only when some thread first asks for them.
class PrefillPools {
 public:
  /// Some copies of a worker.
  struct Choice {
    std::size_t place = 0;  ///< Among the workers.
    int workers = 1;
    double capacity = 0;  ///< In requests a second. No chunk gives more.
  };

  /// The pools of up to `gpus`.
  PrefillPools(const Space& space, std::span<const Worker> workers, int gpus);

  /// The pools of exactly this size, the most capable first.
  [[nodiscard]] std::span<const Choice> of_size(int gpus) const { return size(gpus).choices; }
  [[nodiscard]] const Worker& worker(const Choice& choice) const { return workers_[choice.place]; }
  [[nodiscard]] std::span<const Reader> readers(const Choice& choice) const;

  // Requests a second within the limit on TTFT, if transfers were free. Each errs high.

  [[nodiscard]] double most_on(int gpus) const { return size(gpus).most; }
  [[nodiscard]] double most_within(int gpus) const { return size(gpus).most_within; }
  [[nodiscard]] double best_rate_per_gpu() const { return best_rate_per_gpu_; }

 private:
  struct Size {
    std::vector<Choice> choices;
    double most = 0;
    double most_within = 0;
  };
  struct Family {
    std::mutex lock;
    SegmentMemo memo;
  };
  struct Timed {
    Family* family = nullptr;
    double capacity = 0;
    std::atomic<bool> known = false;
    std::vector<Reader> readers;
  };

  [[nodiscard]] const Size& size(int gpus) const { return sizes_[static_cast<std::size_t>(gpus)]; }
  [[nodiscard]] Size size_from(int gpus,
                               const std::vector<std::vector<std::size_t>>& by_width) const;

  const Space* space_;
  std::span<const Worker> workers_;
  std::vector<Family> families_;
  mutable std::vector<Timed> timed_;  ///< For each worker.
  std::vector<Size> sizes_;
  double best_rate_per_gpu_ = 0;
};

}  // namespace llmsim
