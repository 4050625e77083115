#include "training/failures.hpp"

#include <algorithm>
#include <cmath>

namespace llmsim {

// A failure costs a restart and half an interval of work, so the useful share of an interval t is
// (1 - (restart + t / 2) / mtbf) / (1 + save / t). Its maximum is near Young's sqrt(2 save mtbf).
Failures failures_of(const Reliability& reliability, int gpus) {
  const Time mtbf = reliability.gpu_mtbf / gpus;
  const Time save = reliability.checkpoint_time;
  const Time running = mtbf - reliability.restart_time;
  if (running <= Time{}) return {.mtbf = mtbf};
  const Time interval = save * (std::sqrt(1 + 2 * (running / save)) - 1);
  return {.mtbf = mtbf,
          .checkpoint_interval = interval,
          .useful_share = std::max(0.0, (running - interval / 2) / mtbf / (1 + save / interval))};
}

}  // namespace llmsim
