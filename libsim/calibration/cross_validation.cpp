#include "calibration/cross_validation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "calibration/forecast.hpp"

namespace llmsim {
namespace {

constexpr int layout_folds = 5;
constexpr std::size_t fewest_errors = 20;  // Fewer give no percentiles.
// Percentiles from a handful of models or GPUs can come out narrower than for known ones by luck.
// Each step away from the measurements is held to at least this much wider, in log error.
constexpr double least_widening = 1.1;

std::string fold_key(const Case& row, LeaveOut what) {
  if (what == LeaveOut::system) return row.system->name;
  return what == LeaveOut::model ? fmt::format("{:.0f}", row.parameters)
                                 : row.labels.table + " " + row.shape;
}

void add_releases(Evidence& evidence, const Cases& cases, const Engines& engines) {
  std::map<std::pair<std::string, bool>, Cases> dated;
  for (const Case* row : cases) {
    if (row->month && !row->is_kernel())
      dated[{engines.at(row->engine).base, row->is_training()}].push_back(row);
  }
  for (auto& [engine, rows] : dated) {
    std::ranges::stable_sort(rows, {}, &Case::month);
    Releases releases{.first = *rows.front()->month,
                      .last = *rows.back()->month,
                      .typical = *rows[rows.size() / 2]->month};
    for (const Case* row : rows) {
      for (const int parts : {2, 3}) {
        if (const std::string version = version_prefix(row->version, parts); !version.empty())
          releases.versions.emplace(version, *row->month);
      }
    }
    rows.front()->coverage_in(evidence).releases[engine.first] = releases;
  }
}

Cases outside_fold(const Cases& cases, const LeftOut& left_out, int fold, bool outside) {
  Cases part;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if ((left_out.folds[i] != fold) == outside) part.push_back(cases[i]);
  }
  return part;
}

/// What a left-out row is to the fit that did not see it.
Familiarity tested(
    const Case& row, LeaveOut what,
    const std::map<std::pair<std::string, Architecture>, std::set<std::string>>& systems) {
  if (what != LeaveOut::system)
    return what == LeaveOut::model ? Familiarity::new_model : Familiarity::known;
  return systems.at({row.labels.table, row.system->gpu.architecture}).size() > 1
             ? Familiarity::new_gpu
             : Familiarity::new_architecture;
}

Spread at_least(Spread spread, Spread nearer) {
  return {.low = std::min(spread.low, std::pow(nearer.low, least_widening)),
          .high = std::max(spread.high, std::pow(nearer.high, least_widening))};
}

}  // namespace

Evidence with_coverage(Evidence evidence, const Cases& cases, const Engines& engines) {
  for (const Case* row : cases) {
    evidence.systems.erase(row->labels.table);
    if (row->is_kernel()) continue;
    row->coverage_in(evidence).model_sizes.clear();
    row->coverage_in(evidence).features.clear();
  }
  const std::vector<std::string> catalogue = system_names();
  for (const Case* row : cases) {
    if (std::ranges::binary_search(catalogue, row->system->name))
      evidence.systems[row->labels.table].insert(row->system->name);
    if (row->is_kernel()) continue;
    row->coverage_in(evidence).model_sizes.insert(row->parameters);
    row->coverage_in(evidence).features.insert(row->features.begin(), row->features.end());
  }
  add_releases(evidence, cases, engines);
  return evidence;
}

LeftOut leave_out(const Cases& cases, const Engines& engines, LeaveOut what, int threads,
                  const Progress& progress) {
  std::map<std::string, int> folds;
  for (const Case* row : cases) folds[fold_key(*row, what)];
  LeftOut result{.predictions = std::vector<Prediction>(cases.size())};
  for (auto& [key, fold] : folds) fold = result.fold_count++;
  if (what == LeaveOut::layout) result.fold_count = std::min(result.fold_count, layout_folds);
  for (const Case* row : cases)
    result.folds.push_back(folds.at(fold_key(*row, what)) % result.fold_count);

  for (int fold = 0; fold < result.fold_count; ++fold) {
    Engines refitted = engines;
    // Even a group whose rows are all in this fold must forget them.
    forget_fit(refitted, cases);
    const auto poll = [&] { progress(1.0 * fold / result.fold_count); };
    fit_from_scratch(outside_fold(cases, result, fold, true), refitted,
                     {.threads = threads, .poll = poll});
    std::vector<Prediction> predictions =
        forecast(outside_fold(cases, result, fold, false), refitted, threads);
    auto next = predictions.begin();
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (result.folds[i] == fold) result.predictions[i] = std::move(*next++);
    }
  }
  return result;
}

void learn_spreads(Evidence& evidence, const Cases& cases, const LeftOut& left_out, LeaveOut what,
                   std::optional<int> skipped) {
  std::map<std::pair<std::string, Architecture>, std::set<std::string>> systems;
  for (const Case* row : cases)
    systems[{row->labels.table, row->system->gpu.architecture}].insert(row->system->name);

  std::map<std::pair<std::string, Familiarity>, std::vector<double>> ratios;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    for (const Forecast& forecast : left_out.predictions[i].forecasts) {
      std::vector<double>& list =
          ratios[{cases[i]->labels.mode + " " + forecast.metric, tested(*cases[i], what, systems)}];
      if (forecast.measured && left_out.folds[i] != skipped)
        list.push_back(*forecast.measured / forecast.predicted);
    }
  }
  for (const auto& [key, list] : ratios) {
    const bool enough = list.size() >= fewest_errors;
    if (!enough && !evidence.spreads.contains(key.first)) continue;
    auto& spreads = evidence.spreads[key.first];
    if (enough) {
      spreads[static_cast<std::size_t>(key.second)] = {
          .low = std::clamp(quantile(list, 0.1), 1e-3, 1.0),
          .high = std::clamp(quantile(list, 0.9), 1.0, 1e3)};
    } else if (key.second != Familiarity::known) {
      spreads[static_cast<std::size_t>(key.second)] = {};
    }
  }
  for (auto& [key, spreads] : evidence.spreads) {
    auto& [known, new_model, new_gpu, new_architecture] = spreads;
    new_model = at_least(new_model, known);
    new_gpu = at_least(new_gpu, known);
    new_architecture = at_least(new_architecture, new_gpu);
  }
}

Validation validate(const std::vector<CaseTable>& tables, const CaseOptions& options,
                    std::optional<LeaveOut> leave_out, const Progress& progress) {
  const CaseInputs book = read_cases(tables, options, progress);
  require_measurements(book);
  if (!leave_out) return summarised(predict_all(book, book.engines));

  const Cases cases = readable(book);
  if (leave_out == LeaveOut::model && std::ranges::any_of(cases, &Case::is_kernel)) {
    throw InputError("--leave-out: kernel tables name no model; allowed for them: layout, system");
  }
  LeftOut left_out = llmsim::leave_out(cases, book.engines, *leave_out, book.threads(),
                                       stretch_of(progress, 0, 1));

  // A fold's intervals come from the errors of the other folds, and from what those cover.
  std::vector<Prediction> predictions = left_out.predictions;
  for (int fold = 0; fold < left_out.fold_count; ++fold) {
    Evidence evidence = with_coverage(book.engines.at(cases.front()->engine).evidence,
                                      outside_fold(cases, left_out, fold, true), book.engines);
    learn_spreads(evidence, cases, left_out, *leave_out, fold);
    std::vector<Prediction> judged = left_out.predictions;
    add_intervals(cases, book.engines, judged, &evidence);
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (left_out.folds[i] == fold) predictions[i] = std::move(judged[i]);
    }
  }
  return summarised(with_unread(book, std::move(predictions)));
}

}  // namespace llmsim
