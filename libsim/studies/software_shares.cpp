#include "studies/software_shares.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "engines/projection.hpp"
#include "studies/mixture.hpp"
#include "studies/shapley.hpp"
#include "studies/side.hpp"

namespace llmsim {
namespace {

template <typename Question>
auto& software_of(Question& scenario) {
  auto* serving = std::get_if<ServingScenario>(&scenario);
  return serving != nullptr ? serving->job.engine
                            : std::get<TrainingScenario>(scenario).job.framework;
}

Engine engine_of(const Scenario& scenario) {
  const EngineChoice& choice = software_of(scenario);
  return load_engine(choice.name.value_or(""), choice.settings);
}

}  // namespace

bool projection_alone_differs(const Scenario& a, const Scenario& b) {
  Scenario moving = a;
  software_of(moving) = software_of(b);
  for (std::size_t i = 0; i < cause_names.size(); ++i) {
    if (take_cause(moving, b, static_cast<Cause>(i))) return false;
  }
  const auto [fewer, more] =
      std::minmax({engine_of(a).projected.size(), engine_of(b).projected.size()});
  return fewer == 0 && more >= software_causes.size();
}

std::vector<SoftwareShare> software_shares(const Scenario& a, const Scenario& b,
                                           std::optional<int> threads, const Progress& progress) {
  const bool towards_projection = engine_of(a).projected.empty();
  const Scenario& measured = towards_projection ? a : b;
  const Scenario& projected = towards_projection ? b : a;
  const Engine projection = engine_of(projected);

  // An index has a bit for each cause that is projected.
  std::vector<std::optional<double>> logs(std::size_t{1} << software_causes.size());
  const auto search = [&](std::size_t index) {
    std::vector<std::string_view> causes;
    for (std::size_t i = 0; i < software_causes.size(); ++i) {
      if ((index >> i & 1U) != 0) causes.push_back(software_causes[i]);
    }
    const bool all = index + 1 == logs.size();
    Scenario mixed = on_threads(all ? projected : measured, 1);
    if (!all) software_of(mixed) = partly_projected(software_of(measured), projection, causes);
    if (const auto rate = side_of(searched(mixed, {}), mixed, Per::gpu).throughput)
      logs[index] = std::log(*rate);
  };
  parallel_for(logs.size(), threads.value_or(available_threads()), search, progress);

  std::vector<SoftwareShare> shares;
  for (const double gain : shapley_values(logs)) {
    shares.push_back({.cause = std::string(software_causes.at(shares.size())),
                      .factor = std::exp(towards_projection ? gain : -gain)});
  }
  return shares;
}

}  // namespace llmsim
