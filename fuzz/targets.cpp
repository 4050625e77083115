// The libFuzzer targets, of which LLMSIM_FUZZ_TARGET names one. Each has a folder in seeds/. Any
// input must give an answer, or an InputError of one line that Python can decode.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <tuple>

#include "base/month.hpp"
#include "base/text.hpp"
#include "cluster/runs_file.hpp"
#include "engines/engine.hpp"
#include "fleets/commitments.hpp"
#include "fleets/loads.hpp"
#include "llmsim/llmsim.hpp"
#include "memory_disk.hpp"
#include "yaml/fields.hpp"

namespace llmsim::fuzz {
namespace {

/// Nothing catches the exception, so libFuzzer keeps the input.
void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::logic_error(otherwise);
}

/// Whether `read` accepts its input.
bool accepts(const auto& read) {
  try {
    std::ignore = read();
    return true;
  } catch (const InputError& error) {
    const std::string message = error.what();
    require(!message.empty() && message.find('\n') == std::string::npos &&
                valid_utf8(message) == message,
            "not one line of UTF-8: " + message);
    return false;
  }
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char c : text) {
    if (c == separator) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

void document(std::string_view input) {
  accepts([&] { return read_document(only_file("input.yaml", input)); });
}

/// A model file or a Hugging Face config. What is accepted must read back once it is saved.
void model(std::string_view input) {
  std::string saved;
  if (!accepts([&] { return saved = to_yaml(load_model(only_file("input.json", input))); })) return;
  require(accepts([&] { return load_model(only_file("saved.yaml", saved)); }),
          "does not read back:\n" + saved);
}

void system(std::string_view input) {
  accepts([&] { return load_system(only_file("input.yaml", input)); });
}

void engine(std::string_view input) {
  accepts([&] { return load_engine(only_file("input.yaml", input)); });
}

void scenario(std::string_view input) {
  accepts([&] { return load_scenario(only_file("input.yaml", input)); });
}

/// A fleet's file, as far as its prices and loads, which the solver needs to be finite.
void fleet(std::string_view input) {
  accepts([&] {
    const std::string path = only_file("input.yaml", input);
    const FleetFile file = read_fleet_file(fleet_document(path, std::nullopt), path, {});
    for (const SystemSupply& supply : file.supply) {
      for (const Commitment& each : commitments_of(supply, file))
        require(std::isfinite((each.present + each.worth_left).in(dollar)), "a price is no number");
      for (const FleetTask& service : file.services) std::ignore = task_on(service, file, supply);
    }
    std::ignore = supply_assumptions(file);
    return periods_of(file);
  });
}

/// Up to its first search.
void claims(std::string_view input) {
  const Progress stop = [](double /*done*/) { throw InputError("stopped"); };
  accepts([&] { return study(only_file("input.yaml", input), {}, stop); });
}

/// A cluster's file of runs, and its score.
void runs(std::string_view input) {
  static const System cluster = load_system("h100-sxm");
  accepts([&] {
    RunsFile file;
    read_runs_file(only_file("input.yaml", input), file);
    const double score = cluster_score(cluster, 8, {.runs = file.runs}).score;
    require(score >= 0 && score <= 100, "a score is not from 0 to 100");
    return score;
  });
}

/// One value, as each type that a field may have.
void quantity(std::string_view input) {
  const YamlNode node{.kind = YamlNode::Kind::scalar, .text = std::string(input)};
  const Field field(node, "field");
  accepts([&] { return field.integer(); });
  accepts([&] { return field.share({0, 1}); });
  accepts([&] { return field.large_number(any_finite); });
  accepts([&] { return field.quantity<Time>({0, 1e9}); });
  accepts([&] { return field.quantity<Bytes>(any_finite); });
  accepts([&] { return field.quantity<Bandwidth>(any_finite); });
  accepts([&] { return field.quantity<FlopRate>(any_finite); });
  accepts([&] { return field.quantity<Power>(any_finite); });
  accepts([&] { return parse_month(input, "date"); });
  if (accepts([&] { return parse_format(input); })) {
    const Format format = parse_format(input);
    require(parse_format(to_string(format)) == format, "a format does not read back");
  }
}

/// Lines of `path=value`.
void setting(std::string_view input) {
  Settings settings;
  for (const std::string& line : split(input, '\n')) {
    if (const std::size_t equals = line.find('='); equals != std::string::npos)
      settings.push_back({line.substr(0, equals), line.substr(equals + 1)});
  }
  accepts([&] { return load_system("h100-sxm", settings); });
  accepts([&] { return load_model("gpt-oss-20b", settings); });
  if (input.find("engine") != std::string_view::npos)  // Slow, for its table of constants.
    accepts([&] { return load_engine("vllm", settings); });
}

/// A header and rows, already cut into cells as Python hands them over.
void cases(std::string_view input) {
  const std::vector<std::string> lines = split(input, '\n');
  CaseTable table{.name = "table", .columns = split(lines.front(), ',')};
  for (std::size_t line = 1; line < std::min<std::size_t>(lines.size(), 3); ++line)
    table.rows.push_back({static_cast<int>(line + 1), split(lines[line], ',')});
  accepts([&] { return predict(table, {.threads = 1}); });
}

using Target = void (*)(std::string_view);

Target chosen_target() {
  const std::map<std::string_view, Target> targets{
      {"document", document}, {"model", model},       {"system", system},   {"engine", engine},
      {"scenario", scenario}, {"quantity", quantity}, {"setting", setting}, {"cases", cases},
      {"fleet", fleet},       {"study", claims},      {"runs", runs}};
  const char* const name = std::getenv("LLMSIM_FUZZ_TARGET");
  const auto found = targets.find(name != nullptr ? name : "");
  require(found != targets.end(), "LLMSIM_FUZZ_TARGET must name a folder of fuzz/seeds/");
  return found->second;
}

}  // namespace
}  // namespace llmsim::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const llmsim::fuzz::Target target = llmsim::fuzz::chosen_target();
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
