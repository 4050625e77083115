#include <algorithm>

#include "commands/call.hpp"
#include "studies/mixture.hpp"
#include "studies/side.hpp"
#include "yaml/references.hpp"

namespace llmsim {
namespace {

/// The keyword `a_model`, say, is the fetched config of a Hub id in the file of side `a`.
ScenarioFile load_side(const Call& call, const std::string& side) {
  ScenarioFile file = load_scenario_file(call.flags()[side].text(), call.settings());
  for (const char* key : {"model", "draft_model"}) {
    if (const auto path = text_at(call.flags(), side + "_" + key))
      file.keywords.child(key).text = *path;
  }
  return file;
}

}  // namespace

Reply run_compare(const Call& call) {
  const Field flags = call.flags();
  CompareOptions options{.per = per_at(flags), .threads = count_at(flags, "threads")};
  if (const auto order = flags.find("order")) {
    for (const Field& cause : order->items()) options.order.push_back(read_as<Cause>(cause, {}));
  }
  const ScenarioFile a = load_side(call, "a");
  const ScenarioFile b = load_side(call, "b");
  const Comparison found = compare(read_scenario(a), read_scenario(b), options, call.progress);
  ComparisonAnswer answer{found,
                          options.per,
                          {flags["a"].text(), a.title, found.a, call.settings()},
                          {flags["b"].text(), b.title, found.b, call.settings()},
                          a.assumptions};
  for (const Assumption& each : b.assumptions) {
    if (std::ranges::count(answer.assumptions, each) == 0) answer.assumptions.push_back(each);
  }
  return {datum(answer)};
}

Reply run_side(const Call& call) {
  const ScenarioFile file = load_side(call, "a");
  const Side side = whole_side(spelt_out(read_scenario(file)), per_at(call.flags()), {});
  return {datum(StudySide{call.flags()["a"].text(), file.title, side, call.settings()})};
}

Reply run_study(const Call& call) {
  const std::string reference = anchored(Shelf::studies, call.flags()["name"].text(), ".");
  return {datum(StudyAnswer{study(reference, call.settings(), call.progress), call.settings()})};
}

Reply run_subject(const Call& call) {
  const auto [job, search] = read_serving_scenario(call.flags(), call.settings());
  return {datum(Entries<Datum>{{"model", datum(job.model.name)},
                               {"isl", datum(job.workload.isl)},
                               {"osl", datum(job.workload.osl)},
                               {"min_tok_s_per_user", datum(search.min_tok_s_per_user)}})};
}

Reply run_scenario(const Call& call) {
  const ScenarioFile& file = call.question;
  ScenarioAnswer answer{.title = file.title,
                        .trains = file.trains(),
                        .settings = file.settings,
                        .folders = file.folders,
                        .assumptions = file.assumptions};
  for (const YamlNode& node : file.keywords.children) {
    std::vector<std::string> items(node.children.size());
    std::ranges::transform(node.children, items.begin(), &YamlNode::text);
    if (node.kind == YamlNode::Kind::list) answer.keywords.emplace_back(node.key, datum(items));
    if (node.kind == YamlNode::Kind::scalar)
      answer.keywords.emplace_back(node.key, datum(node.text));
  }
  return {datum(answer)};
}

}  // namespace llmsim
