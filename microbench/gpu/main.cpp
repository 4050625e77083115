#include <filesystem>
#include <iostream>
#include <stdexcept>
#include <string>

#include "gpu/benchmarks.hpp"
#include "gpu/runtime.hpp"
#include "host/arguments.hpp"

namespace microbench {
namespace {

enum class Exit : std::uint8_t { done, failed, bad_arguments, no_gpu };

Exit stop(Exit status, std::string_view message) {
  std::cerr << "llmsim-microbench: " << message << '\n';
  return status;
}

/// Lists on standard output the files that it writes.
void measure(const DeviceInfo& device, const Arguments& arguments) {
  // A folder that cannot be written is found now, and not after a minute's work.
  std::error_code ignored;
  std::filesystem::create_directories(arguments.output, ignored);
  write_atomically(arguments.output / "device.csv", device_csv(device));
  std::cout << "device.csv\n";

  Report report(arguments.system, std::cerr);
  const auto run = [&](std::string_view title, auto benchmark) {
    std::cerr << "Timing " << title << " on " << device.name << '\n';
    report.attempt(title, [&] {
      select_gpu(0);
      benchmark(device, report);
    });
  };
  run("launches and copies", measure_copies);
  run("GEMMs", measure_gemms);
  run("attention", measure_attention);
  // Written before the collectives too, which hang for good where a link is broken.
  static_cast<void>(report.write(arguments.output));
  run("collectives", measure_collectives);

  const std::vector<std::string> files = report.write(arguments.output);
  for (const std::string& file : files) std::cout << file << '\n';
  std::cerr << report.summary() << '\n';
  if (files.empty()) throw std::runtime_error("nothing was measured");
}

Exit run_program(const std::vector<std::string>& words) {
  Exit on_error = Exit::bad_arguments;
  try {
    const Arguments arguments = parse_arguments(words);
    if (arguments.job == Arguments::Job::help) {
      std::cout << usage;
      return Exit::done;
    }
    on_error = Exit::no_gpu;
    const DeviceInfo device = find_device();
    on_error = Exit::failed;
    if (arguments.job == Arguments::Job::describe_device) {
      std::cout << device_csv(device);
    } else {
      measure(device, arguments);
    }
    return Exit::done;
  } catch (const std::exception& error) {
    return stop(on_error, std::string(error.what()) +
                              (on_error == Exit::no_gpu ? ", so nothing was measured" : ""));
  }
}

}  // namespace
}  // namespace microbench

int main(int argc, char** argv) {
  return static_cast<int>(microbench::run_program({argv + 1, argv + argc}));
}
