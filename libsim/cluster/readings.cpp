#include "cluster/readings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "calibration/case.hpp"
#include "calibration/forecast.hpp"
#include "cluster/profiles.hpp"
#include "kernels/fabric.hpp"
#include "specs/checker.hpp"
#include "yaml/keywords.hpp"

namespace llmsim {
namespace {

// Smaller kernels and messages measure latency more than a rate.
constexpr double least_matmul_side = 2048;
constexpr Bytes least_transfer = 128 * megabyte;
constexpr double least_large_model = 30e9;

// Timers, clocks above the nominal one and GB read as GiB explain this much.
constexpr double measuring_error = 0.1;
// For rows with no ceiling of their own: no healthy run is this far below the datasheet.
constexpr double most_over_healthy = 5;

/// Flags a reading above its ceiling, and rejects one that measuring error does not explain.
bool is_possible(Scorecard& card, const std::string& what, double share_of_ceiling) {
  if (share_of_ceiling <= 1) return true;
  const bool possible = share_of_ceiling <= 1 + measuring_error;
  if (!possible) ++card.rejected_readings;
  card.warnings.push_back(fmt::format(
      "{}{} is {:.0f}% of the datasheet's or the wire's rate; check its unit and the system", what,
      possible ? "" : " is rejected: it", 100 * share_of_ceiling));
  return possible;
}

void add_run(std::vector<ClusterReading>& readings, const ClusterRun& run, const std::string& name,
             const std::vector<Expectation>& expected, bool across_domains, Scorecard& card) {
  const Checker fields(name);
  fields.within("ecc_errors_per_hour", run.ecc_errors_per_hour, {0, any_finite.high});
  const bool rejected = run.ecc_errors_per_hour > most_ecc_errors_per_hour;
  if (rejected) {
    ++card.rejected_runs;
    card.warnings.push_back(
        fmt::format("{} is rejected: it has {:g} ECC errors an hour, and {:g} are allowed", name,
                    run.ecc_errors_per_hour, most_ecc_errors_per_hour));
  }
  for (const auto& [metric, value] : run.figures) {
    const auto found = std::ranges::find(expected, metric, &Expectation::metric);
    if (found == expected.end()) {
      std::vector<std::string_view> known;
      known.reserve(expected.size());
      for (const Expectation& each : expected) known.emplace_back(each.metric);
      fields.refuse(one_line(metric), "unknown metric; " + suggestion(metric, known));
    }
    const bool variation = found->part == "stability";
    fields.within(metric, value, {1e-9, variation ? 1 : 1e12});
    if (rejected) continue;
    if (!found->value) {
      card.warnings.push_back(
          fmt::format("{}: {} is not scored, since {}", name, metric, found->method));
      continue;
    }
    const bool less_is_better = variation || found->part == "INFER_LATENCY";
    if (found->ceiling &&
        !is_possible(card, fmt::format("{}: {}", name, metric),
                     less_is_better ? *found->ceiling / value : value / *found->ceiling))
      continue;
    readings.push_back({.part = found->part,
                        .test = metric,
                        .ratio = less_is_better ? *found->value / value : value / *found->value,
                        .across_domains = across_domains});
  }
}

/// What a row of a table counts for.
struct Probe {
  std::string part;
  std::optional<Time> least;  ///< The time at the datasheet's rate.
  bool across_domains = false;
};

Probe probe_kernel(const Field& row, const std::string& table, const System& system) {
  const auto number = [&](std::string_view key) { return 1.0 * row[key].integer(); };
  if (table == "gemm") {
    const bool fp8 =
        folded(row["dtype"].text()) == "fp8" && system.gpu.peak.contains(Arithmetic::fp8);
    if (!fp8 || std::min({number("m"), number("n"), number("k")}) < least_matmul_side) return {};
    return {"compute", 2 * number("m") * number("n") * number("k") * flop /
                           system.gpu.peak.at(Arithmetic::fp8)};
  }
  if (table != "collective" && table != "copy") return {};
  const std::string op = folded(row["op"].text());
  const Bytes size = number_at(row, "bytes", any_finite).value_or(0) * byte;
  if (size < least_transfer) return {};
  if (op == "hbmread" || op == "hbmcopy")
    return {"memory", (op == "hbmcopy" ? 2 : 1) * size / system.gpu.hbm_bandwidth};
  if (op == "peercopy") return {"interconnect", size / neighbour_bandwidth(system.scale_up)};
  if (table == "copy") return {};
  const int gpus = row["gpus"].integer();
  const int domains = count_at(row, "nvlink_domains")
                          .value_or(static_cast<int>(place(gpus, system.scale_up.domain).domains));
  Probe probe{.part = "interconnect", .across_domains = domains > 1};
  if (op == "allreduce") probe.least = wire_time(system, gpus, domains, size);
  return probe;
}

/// The cells that say what was run.
std::string test_of(const YamlNode& row) {
  std::string test;
  for (const YamlNode& cell : row.children) {
    const bool label = cell.key == "case_id" || cell.key == "date" || cell.key == "source";
    if (!label && !cell.key.starts_with("measured_")) test += cell.key + "=" + cell.text + " ";
  }
  return test;
}

std::optional<ClusterReading> reading_of(const YamlNode& node, const Case& read,
                                         const Prediction& row, const System& system,
                                         Scorecard& card) {
  const auto ratio = [&](std::string_view metric) -> std::optional<double> {
    const auto found = std::ranges::find(row.forecasts, metric, &Forecast::metric);
    if (found == row.forecasts.end() || !found->measured) return std::nullopt;
    return metric.ends_with("per_gpu") ? *found->measured / found->predicted
                                       : found->predicted / *found->measured;
  };
  const Field cells(node, "");
  Probe probe;
  std::optional<double> found;
  if (read.is_training()) {
    probe.part = read.parameters >= least_large_model ? "TRAIN_LARGE" : "TRAIN_MEDIUM";
    found = ratio("step_s");
  } else if (!read.is_kernel()) {
    const bool alone = count_at(cells, "concurrency") == 1 && ratio("tpot_ms");
    probe.part = alone ? "INFER_LATENCY" : "INFER_BATCH";
    // Under an open load, throughput only echoes the rate that was offered.
    const bool paced = folded(text_at(cells, "load").value_or("")) == "open";
    found = ratio(alone || paced || !ratio("output_tok_s_per_gpu") ? "tpot_ms"
                                                                   : "output_tok_s_per_gpu");
  } else {
    probe = probe_kernel(cells, row.table, system);
    found = ratio("us");
  }
  if (!found || probe.part.empty()) return std::nullopt;
  if (probe.least) {
    if (!is_possible(card, node.origin, probe.least->in(microsecond) / read.measured[0]))
      return std::nullopt;
  } else if (*found > most_over_healthy) {
    ++card.rejected_readings;
    card.warnings.push_back(
        fmt::format("{} is rejected: it is {:.0f} times as fast as a healthy cluster; check its "
                    "unit and the system",
                    node.origin, *found));
    return std::nullopt;
  }
  return ClusterReading{probe.part, test_of(node), *found, probe.across_domains};
}

}  // namespace

std::optional<double> median_ratio(const Readings& readings, std::string_view part,
                                   std::optional<bool> across_domains) {
  std::vector<double> ratios;
  for (const ClusterReading& reading : readings) {
    if (reading.part == part &&
        across_domains.value_or(reading.across_domains) == reading.across_domains)
      ratios.push_back(reading.ratio);
  }
  return ratios.empty() ? std::nullopt : std::optional(quantile(std::move(ratios), 0.5));
}

std::vector<ClusterReading> readings_of(const System& system, int gpus,
                                        const ClusterResults& results, Scorecard& card) {
  std::vector<ClusterReading> readings;
  const std::vector<Expectation> expected = expected_under(system, gpus, results.serving_engine);
  for (const ClusterRun& run : results.runs)
    add_run(readings, run, run.name.empty() ? "a run" : one_line(run.name), expected,
            gpus > system.scale_up.domain, card);

  for (const CaseTable& table : results.tables) {
    const CaseInputs book = read_cases({&table, 1}, results.options, {}, &system);
    const std::vector<Prediction> rows = predict_all(book, book.engines);
    const std::size_t before = readings.size();
    const int rejected = card.rejected_readings;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (!rows[i].error.empty()) {
        card.warnings.push_back("a row is not scored: " + rows[i].error);
      } else if (auto reading = reading_of(row_node(table, table.rows[i], results.options),
                                           book.cases[i], rows[i], system, card)) {
        readings.push_back(*std::move(reading));
      }
    }
    if (readings.size() == before && card.rejected_readings == rejected) {
      card.warnings.push_back(fmt::format(
          "{} scores nothing: FP8 matmuls need sides of 2048 or more, and transfers 128 MB or more",
          one_line(table.name)));
    }
  }
  return readings;
}

}  // namespace llmsim
