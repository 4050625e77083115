#include "cluster/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "calibration/forecast.hpp"
#include "cluster/profiles.hpp"

namespace llmsim {
namespace {

// Assumed: over three times the 3% by which healthy runs usually differ.
constexpr double out_of_line = 0.10;

using Figure = std::pair<std::string, double>;
using NodeAndGpu = std::pair<std::string, std::string>;
using TestRun = std::pair<TestKind, int>;
/// For each GPU or node, the repeats of each of its tests.
using Repeats = std::map<NodeAndGpu, std::map<std::string, std::vector<double>>>;

/// The metric that a logged figure gives by itself, if any.
std::optional<Figure> figure_seen(const LoggedFigure& seen) {
  const Time time = seen.value * microsecond;
  if (seen.what.ends_with("_matmul_us") && seen.size == matmul_side) {
    const Flops work = 2 * seen.size * seen.size * seen.size * flop;
    return Figure(seen.what.starts_with("fp8") ? "fp8_tflops" : "bf16_tflops",
                  (work / time).in(teraflop / second));
  }
  if (seen.what == "hbm_copy_us")  // Each byte is read and written.
    return Figure("hbm_tb_per_s", (2 * seen.size * byte / time).in(terabyte / second));
  if (seen.what == "requests_per_s")
    return Figure(batch_metric(static_cast<int>(seen.size)), seen.value);
  if (seen.what == "p99_latency_ms" && seen.size == 1)
    return Figure("infer_latency_p99_s", (seen.value * millisecond).in(second));
  if (seen.what != "bus_gb_per_s") return std::nullopt;
  const double mebibytes = (seen.size * byte).in(mebibyte);
  if (seen.test == TestKind::fabric && std::ranges::count(all_reduce_mebibytes, mebibytes) > 0)
    return Figure(all_reduce_metric(static_cast<int>(mebibytes)), seen.value);
  if (mebibytes != scored_mebibytes) return std::nullopt;
  return Figure(fmt::format("{}_all_reduce_gb_per_s", name_of(seen.test)), seen.value);
}

Figure training_figure(const System& system, int gpus, bool large,
                       const std::vector<double>& steps_ms) {
  const auto [job, search] = training_profile(system, gpus, large);
  const Time all = std::reduce(steps_ms.begin(), steps_ms.end()) * millisecond;
  const double tokens = static_cast<double>(steps_ms.size()) * job.global_batch * job.seq_len;
  return {large ? "train_large_tok_s_per_gpu" : "train_medium_tok_s_per_gpu",
          tokens / all.in(second) / search.gpus};
}

/// Of `sorted` without the value at `left_out`.
double median_of_others(const std::vector<double>& sorted, std::size_t left_out) {
  const auto other = [&](std::size_t at) { return sorted[at < left_out ? at : at + 1]; };
  const std::size_t count = sorted.size() - 1;
  return (other((count - 1) / 2) + other(count / 2)) / 2;
}

/// A node whose GPUs are all slow is named once, with the least slow of them.
std::vector<Outlier> by_whole_nodes(const std::vector<Outlier>& slow, const Repeats& repeats) {
  std::map<std::string, int> fit;
  for (const auto& [subject, tests] : repeats) ++fit[subject.first];
  const std::map<std::string, int> all = fit;
  for (const Outlier& outlier : slow) --fit[outlier.node];
  std::map<NodeAndGpu, Outlier> named;
  for (Outlier outlier : slow) {
    if (fit[outlier.node] == 0 && all.at(outlier.node) > 1) outlier.gpu.clear();
    Outlier& kept = named.try_emplace({outlier.node, outlier.gpu}, outlier).first->second;
    if (outlier.measured > kept.measured) kept = outlier;
  }
  std::vector<Outlier> outliers;
  outliers.reserve(named.size());
  for (const auto& [subject, outlier] : named) outliers.push_back(outlier);
  return outliers;
}

/// Each is judged by the median of its repeats. Of a node's pairs, the best counts: a node is slow
/// only if it is slow with every partner.
std::vector<Outlier> slow_in(const std::string& metric, const Repeats& repeats) {
  std::vector<Outlier> all;
  std::vector<double> sorted;
  for (const auto& [subject, tests] : repeats) {
    double best = 0;
    for (const auto& [test, values] : tests) best = std::max(best, quantile(values, 0.5));
    all.push_back({subject.first, subject.second, metric, best});
    sorted.push_back(best);
  }
  if (all.size() < 2) return {};
  std::ranges::sort(sorted);
  for (Outlier& each : all) {
    const auto place = std::ranges::lower_bound(sorted, each.measured) - sorted.begin();
    each.usual = median_of_others(sorted, static_cast<std::size_t>(place));
    each.shortfall = 1 - each.measured / each.usual;
  }
  std::erase_if(all, [](const Outlier& each) { return each.shortfall < out_of_line; });
  return by_whole_nodes(all, repeats);
}

/// Gives each run the rate of its worst GPU, and names those above the limit.
std::vector<Outlier> count_ecc_errors(std::span<const LoggedFigure> seen,
                                      std::map<TestRun, ClusterRun>& runs) {
  std::map<std::tuple<std::string, std::string, std::string>, const LoggedFigure*> before;
  std::map<NodeAndGpu, double> worst;
  for (const LoggedFigure& each : seen) {
    if (each.what == "ecc_before") before[{each.job, each.node, each.gpu}] = &each;
    if (each.what != "ecc_after") continue;
    const auto found = before.find({each.job, each.node, each.gpu});
    if (found == before.end()) continue;
    const LoggedFigure& first = *found->second;
    // A counter that has fallen was reset.
    const double errors = each.value >= first.value ? each.value - first.value : each.value;
    const double rate = errors / (std::max(each.size - first.size, 1.0) * second).in(hour);
    for (double* most :
         {&runs[{each.test, each.repeat}].ecc_errors_per_hour, &worst[{each.node, each.gpu}]}) {
      *most = std::max(*most, rate);
    }
  }
  std::vector<Outlier> outliers;
  for (const auto& [subject, rate] : worst) {
    if (rate > most_ecc_errors_per_hour) {
      outliers.push_back(
          {subject.first, subject.second, "ecc_errors_per_hour", rate, most_ecc_errors_per_hour});
    }
  }
  return outliers;
}

}  // namespace

Findings suite_findings(const System& system, int gpus, std::span<const LoggedFigure> seen) {
  std::map<TestRun, ClusterRun> runs;
  std::map<TestRun, std::vector<double>> steps;
  std::map<std::string, Repeats> compared;
  std::map<std::string, std::set<std::string>> job_nodes;
  for (const LoggedFigure& each : seen) job_nodes[each.job].insert(each.node);
  for (const LoggedFigure& each : seen) {
    const TestRun run{each.test, each.repeat};
    if (each.what == "step_ms" && each.size > warm_up_steps) steps[run].push_back(each.value);
    const std::optional<Figure> figure = figure_seen(each);
    if (!figure) continue;
    const auto& [metric, value] = *figure;
    if (each.test < TestKind::fabric) {
      const std::string partners = fmt::to_string(fmt::join(job_nodes[each.job], " "));
      compared[metric][{each.node, each.gpu}][partners].push_back(value);
    }
    if (each.test == TestKind::node || each.test == TestKind::pair || metric == "bf16_tflops")
      continue;
    double& least = runs[run].figures.try_emplace(metric, value).first->second;
    least = std::min(least, value);
  }
  for (const auto& [run, times] : steps)
    runs[run].figures.insert(
        training_figure(system, gpus, run.first == TestKind::train_large, times));
  if (compared.contains("fp8_tflops")) compared.erase("bf16_tflops");

  Findings found{.outliers = count_ecc_errors(seen, runs)};
  for (const auto& [metric, repeats] : compared)
    std::ranges::copy(slow_in(metric, repeats), std::back_inserter(found.outliers));
  for (auto& [key, run] : runs) {
    run.name = fmt::format("{}, run {}", name_of(key.first), key.second);
    if (!run.figures.empty()) found.runs.push_back(std::move(run));
  }
  return found;
}

}  // namespace llmsim
