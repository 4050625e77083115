#include "serving/pools.hpp"

#include "specs/checks.hpp"
#include "specs/layout.hpp"

namespace llmsim {
namespace {

Worker checked_worker(const ResolvedJob& resolved, const Layout& layout, const System& system,
                      const char* flags, const Worker* like) {
  if (const auto fault = layout_fault(resolved.model, layout, flags)) throw InputError(*fault);
  return make_worker(resolved, layout, system.scale_up.domain, like);
}

}  // namespace

Pools make_pools(const ResolvedJob& resolved, const Deployment& deployment, const Worker* like,
                 const Worker* prefill_like) {
  check(deployment);
  Pools pools{.demand = resolved.demand,
              .worker = checked_worker(resolved, deployment.layout, deployment.system, "--", like),
              .prefill_chunk = deployment.prefill_chunk};
  if (!deployment.prefill) return pools;
  if (resolved.demand.osl <= 1) {
    throw InputError(
        "--osl: 1 leaves a decode pool nothing to do; give 2 or more, or no prefill pool");
  }
  if (deployment.layout.prefill_cp > 1)
    throw InputError("prefill_cp: a decode pool reads no prompts; give it to the prefill pool");
  const System& system =
      deployment.prefill->system ? *deployment.prefill->system : deployment.system;
  pools.prefill =
      checked_worker(resolved, deployment.prefill->layout, system, "--prefill-", prefill_like);
  pools.prefill->role = Role::prefill;
  pools.worker.role = Role::decode;
  pools.one_system = system.name == deployment.system.name;
  return pools;
}

}  // namespace llmsim
