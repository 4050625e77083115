#pragma once

// The tables that a run writes.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "host/plan.hpp"

namespace microbench {

/// The first GPU, and the software that drives it.
struct DeviceInfo {
  std::string name;
  std::int64_t memory_bytes = 0;
  std::int64_t l2_bytes = 0;
  int sms = 0;
  int compute_capability = 0;  ///< 9.0 is 90.
  int gpus = 0;
  std::string driver_cuda;  ///< The newest CUDA version that the driver supports.
  std::string runtime_cuda;
  std::string cublaslt;
  std::string nccl;  ///< Empty in a build without it.
};

/// The text of device.csv.
[[nodiscard]] std::string device_csv(const DeviceInfo& device);

/// A row of a table, before it is measured.
struct Case {
  std::string table;
  std::string columns;  ///< Those between `engine` and `measured_us`, joined by commas.
  std::string cells;
};

/// The row of each kind of case.
[[nodiscard]] Case case_of(const GemmShape& shape);
[[nodiscard]] Case case_of(const AttentionShape& shape);
[[nodiscard]] Case case_of(const CollectiveShape& shape);
[[nodiscard]] Case copy_case(std::string_view op, std::int64_t bytes);

/// Thrown for a case that this GPU or its libraries cannot run. It is no fault.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The rows measured so far. What goes wrong is told to the log, a line each.
class Report {
 public:
  /// `system` fills that column. `log` must outlive the report.
  Report(std::string system, std::ostream& log);

  /// Adds a row with the microseconds that `measure` returns, or none if it throws.
  void record(const Case& row, const std::function<double()>& measure);

  /// Runs `work`, and logs under `title` what it throws.
  void attempt(std::string_view title, const std::function<void()>& work);

  /// Writes each table that has rows, and returns the names of the files.
  [[nodiscard]] std::vector<std::string> write(const std::filesystem::path& folder) const;

  /// The counts of rows, skipped cases and failures.
  [[nodiscard]] std::string summary() const;

 private:
  struct Table {
    std::string name;
    std::string text;
    int rows = 0;
  };

  void add_row(const Case& row, double measured_us);

  std::string system_;
  std::ostream& log_;
  std::vector<Table> tables_;
  int skipped_ = 0;
  int failed_ = 0;
};

/// Replaces a file whole, or throws std::runtime_error and leaves it as it was.
void write_atomically(const std::filesystem::path& path, std::string_view text);

}  // namespace microbench
