// Prints, as CSV, the best layouts for training Llama 3.1 70B on 15T tokens with 2,048 H100s.

#include <iostream>
#include <variant>

#include "llmsim/llmsim.hpp"

namespace {

void print(const llmsim::TrainingPoint& point) {
  const llmsim::TrainingLayout& layout = point.layout;
  const llmsim::TrainingCost& cost = point.cost.value();  // The job has a token budget.
  std::cout << layout.tp << ',' << layout.cp << ',' << layout.pp << ',' << layout.dp << ','
            << point.step.in(llmsim::second) << ',' << point.mfu << ',' << cost.time.in(llmsim::day)
            << ',';
  if (cost.money) std::cout << cost.money->in(llmsim::dollar);  // Empty with no price.
  std::cout << '\n';
}

}  // namespace

int main() try {
  const llmsim::TrainingJob job{.model = llmsim::load_model("llama-3.1-70b"),
                                .precision = llmsim::Encoding::fp8,
                                .seq_len = 8192,
                                .global_batch = 2048,
                                .tokens = 15e12};
  // Whatever is left out of the layout is searched; `.tp = 8` would pin that degree.
  const llmsim::TrainingSearch search{.system = llmsim::load_system("h100-sxm"), .gpus = 2048};

  const llmsim::Outcome<llmsim::Training> outcome = llmsim::train(job, search);

  if (const auto* none = std::get_if<llmsim::Infeasible>(&outcome)) {
    std::cerr << none->reason << ": " << none->fix << '\n';
    return 3;
  }
  std::cout << "tp,cp,pp,dp,step_s,mfu,days,usd\n";
  for (const auto& point : std::get<llmsim::Training>(outcome).points) print(point);
  return 0;
} catch (const llmsim::InputError& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
