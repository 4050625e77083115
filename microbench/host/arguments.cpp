#include "host/arguments.hpp"

#include <map>
#include <stdexcept>

namespace microbench {

Arguments parse_arguments(const std::vector<std::string>& words) {
  using Job = Arguments::Job;
  Job job = Job::measure;
  std::map<std::string, std::string> values;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--help" || *word == "-h") return {.job = Job::help};
    if (*word == "--device") {
      job = Job::describe_device;
      continue;
    }
    const std::size_t equals = word->find('=');
    const std::string flag = word->substr(0, equals);
    if (flag != "--output" && flag != "--system") {
      throw std::invalid_argument("'" + *word + "' is not --output, --system, --device or --help");
    }
    std::string value;
    if (equals != std::string::npos) {
      value = word->substr(equals + 1);
    } else if (word + 1 != words.end() && !word[1].starts_with("--")) {
      value = *++word;
    }
    if (value.empty()) throw std::invalid_argument(flag + " needs a value");
    if (!values.emplace(flag, value).second) throw std::invalid_argument(flag + " is given twice");
  }
  if (job == Job::describe_device && !values.empty()) {
    throw std::invalid_argument("--device takes no other flag");
  }
  if (job == Job::measure && !values.contains("--output")) {
    throw std::invalid_argument("--output DIR is required; see --help");
  }
  return {.job = job, .output = values["--output"], .system = values["--system"]};
}

}  // namespace microbench
