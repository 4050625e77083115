// Each command lists its groups of rows, and adds the options that no struct holds.

#include "commands/command_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cluster/suite.hpp"
#include "options/training_options.hpp"

namespace llmsim {
namespace {

constexpr const char* several_paths = "PathLike | Iterable[PathLike]";
constexpr const char* some_cases = "Cases | Iterable[Cases]";

/// An option that the core reads by its key.
Option loose(const char* key, const char* metavar, std::string help, const char* type,
             std::string usual = {}, Given given = Given::flag) {
  return {.key = key,
          .metavar = metavar,
          .help = std::move(help),
          .type = type,
          .given = given,
          .usual = std::move(usual),
          .heading = std::string(question_heading)};
}

/// One that Python takes.
Option in_python(Option option) {
  option.taker = Taker::python;
  return option;
}

Option needed(Option option) {
  option.required = true;
  return option;
}

Option toggle(const char* key, const char* help) {
  return in_python(loose(key, "", help, "bool", {}, Given::toggle));
}

Option output(const char* key, const char* help, const char* metavar = "FILE") {
  return {.key = key,
          .metavar = metavar,
          .help = help,
          .type = "PathLike",
          .taker = Taker::python,
          .heading = "output"};
}

Option plot() { return output("plot", "save the chart as .svg, .png or .html"); }

Options deploying(const char* what) {
  return {output("deploy", what, "DIR"),
          in_python(loose("target", "TARGET", "of those files: shell, slurm or kubernetes", "str",
                          "shell"))};
}

Option progress() {
  return {.key = "progress",
          .help = "told the share of the work that is done; if it raises, the work stops",
          .type = "Progress",
          .taker = Taker::call};
}

Option edited_graph() {
  return {.key = "graph",
          .help = "one from `cost_graph`, whose edits then count",
          .type = "CostGraph",
          .taker = Taker::call};
}

Options changes(const char* help = "change a field, as in gpu.hbm_bandwidth=9.6TB/s") {
  return {in_python(loose("set", "PATH=VALUE", help, "Settings", {}, Given::repeated)),
          in_python(loose("ignore_key", "KEY", "pass over a config's key that is not understood",
                          "str | Iterable[str]", {}, Given::several))};
}

Options changes_to_sides() {
  return changes("change a field of every side; scenario.KEY is a keyword");
}

/// A question that a scenario can hold.
Options storable(const Options& options) {
  return options |
         Options{loose("scenario", "SCENARIO", "a catalogue name or a path, for the flags left out",
                       "PathLike")} |
         changes() | Options{output("save_scenario", "save the question as a YAML scenario")};
}

Options job() {
  return Options{model_option()} | Options(system_rows()).only("system") | job_rows() |
         tier_rows() | system_rows();
}

Options search() {
  return job() | search_rows() |
         Options{loose("system", "SYSTEM", "catalogue names or paths", several_paths, {},
                       Given::several)};
}

Options deployment() {
  return job() | deployment_rows() | layout_rows(true) |
         Options{{.key = "model", .type = "PathLike | Point | Fleet"},
                 {.key = "system",
                  .help = "a catalogue name or a path; in Python, also a point or a fleet",
                  .type = "PathLike | Point | Fleet"}};
}

Options traced() {
  return {in_python(loose("trace", "FILE", "or a trace as in replay, whose means are the workload",
                          "Cases")),
          in_python(loose("time_unit", "UNIT", "of a trace's times: ns, us, ms, s, min, h or d",
                          "str", "from the trace")),
          in_python(
              loose("hash_block_size", "TOKENS", "for each of its hash_ids", "Count", "inferred"))};
}

Options cases(const Options& own) {
  const Options serving = (job() | deployment_rows()).optional();
  const Options cells =
      serving.only("model system weights kv_cache tp pp ep attention_dp dp") |
      Options{{.key = "dp", .help = "copies of the model; a serving table's `workers`"}};
  const Options engine =
      serving.only("engine as_of") |
      Options{{.key = "engine", .usual = "each row's"}, {.key = "as_of", .usual = "each row's"}};
  return (own | engine | changes()).under("cases") |
         cells.under("values for cells that are empty or absent") | Options{threads_option()};
}

Option files(const char* help = "tables, or results of benchmark tools") {
  return in_python(loose("files", "FILE", help, some_cases, {}, Given::places));
}

Options cluster_results() {
  const Options cluster{
      loose("system", "SYSTEM", "a catalogue name or a path", "PathLike", "the files'"),
      loose("gpus", "N", "its size", "Count", "the files', or one scale-up domain")};
  return cases({needed(files("YAML files of runs, tables, logs or benchmark results"))})
             .without("ignore_key") |
         cluster.under("cluster");
}

Option database() {
  return in_python(loose("db", "PATH_OR_URL", "SQLite or PostgreSQL", "PathLike",
                         "$LLMSIM_DB, or llmsim-history.db"));
}

}  // namespace

Options frontier_options() {
  return storable(search() | traced()) |
         Options{loose("per", "MEASURE", "rank and draw by gpu, dollar or megawatt", "str", "gpu")}
             .under("output") |
         Options{plot(), progress()} |
         deploying("write the files that start the verdict's best point").under("output");
}

Options estimate_options() {
  return storable(deployment()) |
         Options{output("dot", "save the cost graph of a decode step as Graphviz DOT"),
                 loose("launch", "ENGINE",
                       "show the command that starts it: vllm, sglang or trtllm", "str"),
                 plot(), edited_graph()}
             .under("output") |
         deploying("write the files that start it").under("output");
}

Options train_options() {
  return storable(Options{model_option()} | Options(system_rows()).only("system") |
                  Options(training_search_rows()).only("gpus") | training_job_rows() |
                  training_search_rows() | system_rows()) |
         Options{toggle("scaling", "add the best layouts on an eighth to eight times the GPUs"),
                 plot(), progress(), edited_graph()}
             .under("output");
}

Options graph_options() {
  const Options serving = estimate_options().without("dot launch deploy target");
  // Where both have a keyword, serving's words stand.
  return (serving | train_options().without("scaling progress") | serving)
      .without("save_scenario plot graph");
}

Options plan_options() {
  return storable(search().without("concurrency dp prefill_dp prefill_system") | traced() |
                  need_rows()) |
         Options{{.key = "gpus", .help = "the most that one worker may use"},
                 {.key = "min_tok_s_per_user", .usual = usual_text(usual_min_tok_s_per_user)},
                 {.key = "trace", .help = "or a trace as in replay, which the fleet must serve"},
                 in_python(loose("have", "SYSTEM=N",
                                 "GPUs that you own: what they serve, and what to add", "Settings",
                                 {}, Given::several)),
                 plot(),
                 progress()} |
         deploying("write the files that start the best fleet").under("output");
}

Options fleet_options() {
  return Options{needed(in_python(loose("file", "FILE",
                                        "services, supply and limits; in Python, also a mapping",
                                        "PathLike | Mapping[str, Any]", {}, Given::place))),
                 in_python(loose("time_limit", "SECONDS", "for the solver, over all its cases",
                                 "Number", "20")),
                 in_python(loose("gap", "SHARE", "stop once no plan can be this much cheaper",
                                 "Number", "1%"))} |
         changes("change a field of every system; fleet.KEY is a key of the file") |
         Options{output("output", "save the plan as an .xlsx workbook or an .html page"), plot(),
                 progress()} |
         (deploying("replay a month, and write the files that start its services") |
          Options{in_python(loose("month", "N", "the month to deploy", "Count", "1"))})
             .under("output");
}

Options replay_options() {
  const Options serving = deployment().without("owner input_price output_price cached_price");
  const Options load =
      traced() |
      Options{loose("trace", "[TRACE]", "CSV or JSON with times and lengths, packed or not",
                    "Cases", {}, Given::place),
              loose("rate_scale", "FACTOR", "the trace arrives this many times as fast", "Number"),
              loose("requests_per_s", "RATE", "or the mean rate of arrivals", "Number"),
              loose("concurrency", "N", "or users who each keep one request in flight", "Count"),
              loose("routing", "POLICY", "cache-aware, least-loaded or round-robin", "str",
                    "cache-aware")};
  const Options goodput{
      loose("max_ttft", "TIME", "on the time to the first token, as in 2s", "str | float"),
      loose("min_tok_s_per_user", "RATE", "on the speed of the tokens after it", "Number")};
  const Options made_up = serving.only("isl osl").optional() | traffic_rows();
  return storable(serving.only("model system") | load.under("load") |
                  made_up.under(traffic_rows().front().heading) |
                  goodput.under("goodput (limits on each request)") |
                  serving.without("isl osl concurrency requests_per_s")) |
         Options{plot(), progress()};
}

Options sweep_options() {
  const Options own{
      loose("command", "COMMAND", "to run in each cell: frontier, estimate or train", "str",
            "frontier"),
      loose("vary", "PATH=A,B", "values of any field that --set changes", "Settings", {},
            Given::several),
      toggle("all_points", "a row for each point of a cell, and not only for its best")};
  const Options workers{
      loose("threads", "N", "cells at once", "Count", "one a core"),
      loose("scheduler", "ADDRESS", "of a Dask cluster, whose workers must reach your files",
            "str"),
      {.key = "executor",
       .help = "or any of concurrent.futures, whose workers must reach your files",
       .type = "Executor",
       .taker = Taker::call}};
  Options options = storable(own).without("save_scenario").under("sweep") |
                    workers.under("workers") |
                    Options{output("output", ".csv or .parquet; an interrupted sweep resumes"),
                            plot(), progress()};
  for (const auto& [name, swept] :
       {std::pair("frontier", frontier_options().without("deploy target")),
        {"estimate", estimate_options().without("dot launch graph deploy target")},
        {"train", train_options().without("scaling graph")}}) {
    for (Option option : swept.without("save_scenario").all) {
      if (std::ranges::count(options.all, option.key, &Option::key) > 0) continue;
      option.heading = fmt::format("flags of {}, each with one value or several", name);
      option.type = several_paths;
      option.required = false;
      option.taker = Taker::grid;
      option.given = Given::several;
      options.all.push_back(option);
    }
  }
  return options;
}

Options tco_options() {
  return (storable(Options(system_rows()) | tier_rows()) |
          changes("change a field, as in costs.life=4y"))
             .without("ignore_key") |
         Options{plot()};
}

Options sensitivity_options() {
  return storable(search().without("prefill_system")) |
         Options{{.key = "system", .help = "one to vary, then others to tie with it"},
                 loose("change", "SHARE", "by which each input moves either way", "Number",
                       fmt::format("{:g}%", 100 * usual_change)),
                 plot(),
                 progress()};
}

Options hardware_options() {
  return storable(
             Options{
                 loose("system", "SYSTEM", "catalogue names or paths, also as --system",
                       several_paths, "the whole catalogue", Given::places),
                 loose("baseline", "SYSTEM", "of the ratios", "PathLike", "the first, or h100-sxm"),
                 loose("precision", "TYPE", "per watt, mm2 and dollar: bf16, int8, fp8, fp6 or fp4",
                       "str", "bf16")} |
             Options(system_rows()).only("owner"))
             .without("ignore_key") |
         Options{plot()};
}

Options model_options() {
  return storable(Options{model_option(),
                          loose("context", "TOKENS", "the length of the sequence", "Count", "1"),
                          loose("tp", "N", "GPUs that split attention", "Count", "1")} |
                  precision_rows()) |
         changes("change a field, as in model.vocab=256000") |
         Options{{.key = "model", .given = Given::place},
                 output("save_model", "save the model as a YAML file")};
}

Options compare_options() {
  return Options{needed(loose("a", "A", "the baseline: a scenario's name or path", "PathLike", {},
                              Given::place)),
                 needed(loose("b", "B", "the other; the ratio is B over A", "PathLike", {},
                              Given::place)),
                 loose("per", "MEASURE", "gpu, dollar, megawatt or watt", "str", "gpu"),
                 loose("order", "CAUSE",
                       fmt::format("the waterfall's first steps; the rest follow in this order: {}",
                                   fmt::join(cause_names, ", ")),
                       "str | Iterable[str]", {}, Given::several)} |
         changes_to_sides() | Options{threads_option(), plot(), progress()};
}

Options study_options() {
  return Options{needed(
             loose("name", "STUDY", "a catalogue name or a path", "PathLike", {}, Given::place))} |
         changes_to_sides() | Options{plot(), progress()};
}

Options report_options() {
  return Options{needed(loose("source", "SOURCE", "a scenario, a study or a fleet's file",
                              "PathLike", {}, Given::place)),
                 loose("other", "[SOURCE]", "a scenario to compare with the first", "PathLike", {},
                       Given::place)} |
         changes_to_sides() |
         Options{needed(output("output", "the page to write, ending in .html")), progress()};
}

Options predict_options() {
  return cases({needed(
             in_python(loose("cases", "CASES", "a table of deployments, training runs or kernels",
                             "Cases", {}, Given::place)))}) |
         Options{plot(), progress()};
}

Options validate_options() {
  return cases({files("tables, results of benchmark tools, or folders from --deploy"),
                loose("leave_out", "layout|model|system|source",
                      "predict each by a fit without its rows", "str"),
                toggle("gpu", "measure this machine's GPU, which takes about a minute")}) |
         Options{output("output", "keep the tables that --gpu measures, for calibrate", "DIR"),
                 plot(), progress()};
}

Options calibrate_options() {
  return cases({needed(files()),
                toggle("from_scratch", "fit every constant and interval, as for the catalogue")}) |
         Options{output("output", "the engine file, or a folder for several; else standard output",
                        "PATH"),
                 plot(), progress()};
}

Options expect_options() {
  return Options(system_rows()).only("system") |
         Options{loose("gpus", "N", "the cluster's size", "Count", "one scale-up domain")} |
         changes().only("set") | Options{plot()};
}

Options run_options() {
  constexpr const char* names = "str | Iterable[str]";
  const Options what{
      loose("system", "SYSTEM", "a catalogue name or a path; needed except with --clean",
            "PathLike"),
      loose("gpus", "N", "to test", "Count", "those of --nodes, or one scale-up domain"),
      loose("level", "LEVEL", "quick or full", "str", "quick"),
      loose("tests", "TEST", fmt::format("only these: {}", fmt::join(test_names, ", ")), names, {},
            Given::several)};
  const Options where{
      in_python(loose("on", "SCHEDULER", "local, slurm or kubernetes", "str",
                      "local; with --provision, kubernetes")),
      in_python(
          loose("nodes", "NODE", "their names", names, "the first that are fit", Given::several)),
      in_python(loose("image", "IMAGE",
                      "built from pipeline/Containerfile; Slurm needs Pyxis for it", "str")),
      in_python(loose("pod_patch", "FILE", "a strategic merge patch for each Kubernetes job",
                      "PathLike")),
      in_python(loose("provision", "DIR", "an OpenTofu or Terraform module to apply, then destroy",
                      "PathLike")),
      toggle("yes", "accept its cost without being asked"),
      toggle("dry_run", "print the jobs and run none; with --output, also write them"),
      in_python(loose("clean", "DIR", "cancel a killed run's jobs, and destroy what it made",
                      "PathLike"))};
  const Options history{
      in_python(loose("provider", "NAME", "who runs the cluster", "str",
                      "the module's name, or the scheduler's")),
      in_python(loose("cluster", "NAME", "its name", "str", "what the scheduler calls it")),
      database()};
  return (what | changes().only("set")).under("tests") | where.under("where") |
         history.under("history") |
         Options{output(
             "output", "for jobs, logs and results; a run there resumes (default: llmsim-run-TIME)",
             "DIR")};
}

Options score_options() {
  return cluster_results() |
         Options{output("save_system", "save the cluster as it is, for plan and frontier"), plot()};
}

Options record_options() {
  return cluster_results() |
         Options{in_python(loose("provider", "NAME", "who runs the cluster", "str", "the YAML's")),
                 in_python(loose("cluster", "NAME", "its name", "str", "the YAML's")),
                 in_python(loose("date", "YYYY-MM-DD", "of the results", "Date | str",
                                 "the YAML's, or today")),
                 database()}
             .under("history");
}

Options history_options() {
  return Options{loose("provider", "NAME", "only this provider", "str"),
                 loose("cluster", "NAME", "only clusters of this name", "str"), database()}
             .under("history") |
         Options{plot()};
}

}  // namespace llmsim
