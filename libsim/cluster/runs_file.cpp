#include "cluster/runs_file.hpp"

#include <filesystem>

#include "base/text.hpp"
#include "yaml/fields.hpp"
#include "yaml/lookup.hpp"
#include "yaml/references.hpp"

namespace llmsim {

void read_runs_file(const std::string& path, RunsFile& into) {
  const YamlNode document = read_document(path);
  check_version(document);
  const Field file(document, "");
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  file.expect_keys(
      {"version", "system", "gpus", "provider", "cluster", "date", "serving_engine", "runs"});
  for (const std::string key :
       {"system", "gpus", "provider", "cluster", "date", "serving_engine"}) {
    const std::optional<Field> label = file.find(key);
    if (!label) continue;
    YamlNode own = label->node();
    own.text = label->text();
    if (key == "system" || key == "serving_engine") {
      own.text = anchored(key == "system" ? Shelf::systems : Shelf::engines, own.text,
                          folder.empty() ? "." : folder);
    }
    const YamlNode* earlier = into.labels.find(key);
    if (earlier != nullptr && key != "date" && earlier->text != own.text)
      label->refuse("differs from " + in_quotes(earlier->text) + " in " + earlier->origin);
    into.labels.child(key) = own;
  }
  for (const Field& entry : file["runs"].items()) {
    ClusterRun& run = into.runs.emplace_back(ClusterRun{.name = entry.node().origin});
    if (entry.node().kind != YamlNode::Kind::map)
      entry.refuse("must map metrics to figures, as in {fp8_tflops: 1400}");
    for (const YamlNode& figure : entry.node().children) {
      const Field value = entry[figure.key];
      (figure.key == "ecc_errors_per_hour" ? run.ecc_errors_per_hour : run.figures[figure.key]) =
          figure.key == "variation" ? value.share({1e-9, 1}) : value.number(any_finite);
    }
  }
}

}  // namespace llmsim
