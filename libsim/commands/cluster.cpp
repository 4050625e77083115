#include "cluster/runs_file.hpp"
#include "commands/call.hpp"

namespace llmsim {
namespace {

RunsFile read_runs_files(const Call& call) {
  RunsFile files;
  for (const std::string& path : call.run_files) read_runs_file(path, files);
  return files;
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
  return {datum(ScorecardAnswer{system.name, gpus, cluster_score(system, gpus, results)})};
}

}  // namespace llmsim
