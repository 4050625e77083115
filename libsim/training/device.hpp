#pragma once

#include <string>
#include <vector>

#include "kernels/device.hpp"

namespace llmsim {

/// A device inside a training framework: all that turns a step's work into time.
struct TrainingDevice {
  Device device;  ///< Its matmuls run at their training rates.
  TrainingConstants constants;
  double attention_speed = 1;  ///< Over the device's prefill kernel.
};

/// The rows of training constants that may serve a precision, best first.
[[nodiscard]] std::vector<std::string> training_variants(Encoding precision);

/// Bare kernels inside a framework that is `age` older than its latest measured release.
[[nodiscard]] TrainingDevice in_training(Device device, TrainingConstants constants,
                                         Encoding precision, Time age);

}  // namespace llmsim
