// Prints, as CSV, the priced serving frontier of DeepSeek-R1 on three systems.

#include <iostream>

#include "llmsim/llmsim.hpp"

namespace {

void print(const llmsim::Point& point) {
  std::cout << point.system << ',' << point.gpus << ',' << point.concurrency << ','
            << point.tok_s_per_user.value() << ',' << point.output_tok_s_per_gpu << ','
            << point.ttft.in(llmsim::millisecond) << ',';
  if (point.cost_per_m_output_tokens) {  // Empty for a system with no price.
    std::cout << point.cost_per_m_output_tokens->in(llmsim::dollar);
  }
  std::cout << '\n';
}

}  // namespace

int main() try {
  const llmsim::Job job{.model = llmsim::load_model("deepseek-r1"),
                        .workload = {.isl = 8192, .osl = 1024}};
  const llmsim::Search search{
      .systems = {llmsim::load_system("h200-sxm"), llmsim::load_system("b200-sxm"),
                  llmsim::load_system("gb200-nvl72")},
      .gpus = 72,
      .max_ttft = 5 * llmsim::second};

  const llmsim::Frontier front = llmsim::frontier(job, search);

  std::cout << "system,gpus,concurrency,tok_s_per_user,output_tok_s_per_gpu,ttft_ms,"
               "usd_per_m_output_tokens\n";
  for (const llmsim::Point& point : front.points) print(point);
  for (const llmsim::Infeasible& none : front.infeasible) {
    std::cerr << none.system << ": " << none.reason << ' ' << none.fix << '\n';
  }
  return front.points.empty() ? 3 : 0;
} catch (const llmsim::InputError& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
