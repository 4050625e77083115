#include "search/packing.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace llmsim {
namespace {

/// Scale-up domains, each with the same number of GPUs still free.
struct Vacancy {
  int domains = 0;
  int free = 0;
};

/// Puts workers in new domains. Returns those that are as full as they get, and the last one.
std::pair<Vacancy, Vacancy> fill_domains(const Layout& layout, int workers, int domain) {
  if (workers <= 0) return {};
  const int width = layout.worker_gpus();
  if (width <= domain) {
    const int each = domain / width;
    const int full = (workers - 1) / each;
    return {{full, domain - each * width}, {1, domain - (workers - full * each) * width}};
  }
  // A larger worker starts in a domain of its own, and its stages are packed whole.
  const int stage = width / layout.pp;
  const int span = stage <= domain ? (layout.pp - 1) / (domain / stage) + 1
                                   : layout.pp * ((stage - 1) / domain + 1);
  return {{workers * span, 0}, {}};
}

}  // namespace

int servers_for(const System& system, const Layout& decode, const std::optional<Layout>& prefill) {
  const int domain = system.scale_up.domain;
  auto [full, last] = fill_domains(decode, decode.dp, domain);
  int domains = full.domains + last.domains;
  if (prefill) {
    const int width = prefill->worker_gpus();
    const int left = std::max(0, prefill->dp - full.domains * (full.free / width));
    const int beside = std::min(left, last.free / width);
    last.free -= beside * width;
    if (left > beside) {
      std::tie(full, last) = fill_domains(*prefill, left - beside, domain);
      domains += full.domains + last.domains;
    }
  }
  // Where a domain has many servers, those that the last one leaves empty are not bought.
  return static_cast<int>(
      std::ceil((1.0 * domains * domain - last.free) / system.costs.server_gpus));
}

}  // namespace llmsim
