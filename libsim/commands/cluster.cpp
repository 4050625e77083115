#include "commands/cluster.hpp"

#include <algorithm>
#include <iterator>

#include "cluster/findings.hpp"
#include "cluster/runs_file.hpp"
#include "cluster/suite.hpp"

namespace llmsim {
namespace {

RunsFile read_runs_files(const Call& call) {
  RunsFile files;
  for (const std::string& path : call.run_files) read_runs_file(path, files);
  return files;
}

SuiteRequest read_suite_request(const Call& call) {
  constexpr auto levels = std::to_array<std::string_view>({"quick", "full"});
  const Field flags = call.flags();
  SuiteRequest request{.system = read_system(flags["system"], flags, call.settings())};
  const int nodes = count_at(flags, "node_count").value_or(0);
  request.gpus = count_at(flags, "gpus")
                     .value_or(nodes > 0 ? nodes * request.system.gpus_per_node
                                         : request.system.scale_up.domain);
  request.level = choice_at<Level>(flags, "level", levels).value_or(Level::quick);
  if (const std::optional<Field> tests = flags.find("tests")) {
    const bool several = tests->node().kind == YamlNode::Kind::list;
    for (const Field& test : several ? tests->items() : std::vector{*tests})
      request.tests.push_back(
          static_cast<TestKind>(Field(test.node(), "--tests").choice(test_names)));
  }
  return request;
}

Datum test_datum(const SuiteTest& test) {
  return datum(Entries<Datum>{{"name", datum(std::string(name_of(test.kind)))},
                              {"skipped", datum(test.skipped)},
                              {"command", datum(test.command)},
                              {"script", datum(test.script)},
                              {"gpus_per_node", datum(test.gpus_per_node)},
                              {"uses_mpi", datum(test.uses_mpi)},
                              {"likely_s", datum(test.likely)},
                              {"limit_s", datum(test.limit())}});
}

Datum job_datum(const SuiteJob& job) {
  return datum(Entries<Datum>{{"test", datum(std::string(name_of(job.kind)))},
                              {"repeat", datum(job.repeat)},
                              {"wave", datum(job.wave)},
                              {"nodes", datum(job.nodes)}});
}

Datum outlier_datum(const Outlier& outlier) {
  return datum(Entries<Datum>{{"node", datum(outlier.node)},
                              {"gpu", datum(TextOrNone{outlier.gpu})},
                              {"metric", datum(outlier.metric)},
                              {"measured", datum(outlier.measured)},
                              {"usual", datum(outlier.usual)},
                              {"shortfall", datum(outlier.shortfall)}});
}

Datum suite_run_datum(const ClusterRun& run) {
  std::map<std::string, double> figures = run.figures;
  if (run.ecc_errors_per_hour > 0) figures["ecc_errors_per_hour"] = run.ecc_errors_per_hour;
  return datum(Entries<Datum>{{"name", datum(run.name)}, {"figures", datum(figures)}});
}

template <typename Item>
Datum each_as(const std::vector<Item>& items, Datum (*convert)(const Item&)) {
  std::vector<Datum> converted;
  std::ranges::transform(items, std::back_inserter(converted), convert);
  return {std::move(converted)};
}

/// The cells are in the order of the members.
LoggedFigure logged_figure_in(const CaseRow& row) {
  const auto number = [&](std::size_t at) { return std::stod(row.cells.at(at)); };
  const auto* test = std::ranges::find(test_names, row.cells.at(0));
  return {.test = static_cast<TestKind>(test - test_names.begin()),
          .repeat = std::stoi(row.cells.at(1)),
          .job = row.cells.at(2),
          .node = row.cells.at(3),
          .gpu = row.cells.at(4),
          .what = row.cells.at(5),
          .size = number(6),
          .value = number(7)};
}

}  // namespace

Reply run_expect(const Call& call) {
  const System system = read_system(call.flags()["system"], call.flags(), call.settings());
  const int gpus = count_at(call.flags(), "gpus").value_or(system.scale_up.domain);
  return {datum(ExpectationsAnswer{system.name, gpus, cluster_expect(system, gpus)})};
}

Reply run_stated(const Call& call) {
  const RunsFile files = read_runs_files(call);
  Entries<std::vector<std::string>> labels;
  for (const YamlNode& label : files.labels.children)
    labels.push_back({label.key, {label.text, label.origin}});
  std::vector<std::map<std::string, double>> runs;
  for (const ClusterRun& run : files.runs)
    runs.emplace_back(run.figures).emplace("ecc_errors_per_hour", run.ecc_errors_per_hour);
  return {datum(Entries<Datum>{{"labels", datum(labels)}, {"runs", datum(runs)}})};
}

Reply run_score(const Call& call) {
  RunsFile files = read_runs_files(call);
  overlay(files.labels, call.question.keywords);  // Flags override what the files say.
  const Field flags(files.labels, "--");
  const System system = read_system(flags["system"], flags, call.settings());
  const int gpus = count_at(flags, "gpus").value_or(system.scale_up.domain);
  ClusterResults results{files.runs, call.tables, read_case_options(flags, call.settings())};
  results.options.defaults.erase("system");
  results.serving_engine = text_at(flags, "serving_engine").value_or("");
  return {datum(ScorecardAnswer{system.name, gpus, cluster_score(system, gpus, results)})};
}

Reply run_suite(const Call& call) {
  const SuiteRequest request = read_suite_request(call);
  const Suite suite = plan_suite(request);
  const auto stated = number_at(call.flags(), "usd_per_hour", {0, 1e9});
  const std::optional<MoneyRate> price =
      stated ? std::optional(*stated * dollar / hour) : rental_of(request.system, suite);
  const auto bill = [&](Time time) {
    return price ? datum(provisioned_cost(*price, time)) : Datum{};
  };
  return {datum(Entries<Datum>{{"system", datum(request.system.name)},
                               {"gpus", datum(request.gpus)},
                               {"nodes", datum(suite.nodes)},
                               {"gpus_per_node", datum(suite.gpus_per_node)},
                               {"serving_engine", datum(std::string(suite_engine))},
                               {"likely_s", datum(suite.likely)},
                               {"likely_usd", bill(suite.likely)},
                               {"most_usd", bill(suite.longest)},
                               {"tests", each_as(suite.tests, test_datum)},
                               {"jobs", each_as(suite.jobs, job_datum)}})};
}

Reply run_suite_findings(const Call& call) {
  const SuiteRequest request = read_suite_request(call);
  std::vector<LoggedFigure> seen;
  std::ranges::transform(call.tables.at(0).rows, std::back_inserter(seen), logged_figure_in);
  const Findings found = suite_findings(request.system, request.gpus, seen);
  return {datum(Entries<Datum>{{"runs", each_as(found.runs, suite_run_datum)},
                               {"outliers", each_as(found.outliers, outlier_datum)}})};
}

}  // namespace llmsim
