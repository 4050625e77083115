#include "serving/cluster.hpp"

#include <algorithm>
#include <cmath>

#include "economics/ownership.hpp"
#include "economics/token_cost.hpp"
#include "serving/aggregated.hpp"
#include "serving/disaggregated.hpp"
#include "serving/trust.hpp"
#include "specs/checks.hpp"
#include "specs/layout.hpp"

namespace llmsim {
namespace {

Worker checked_worker(const Service& service, const Layout& layout, const System& system,
                      const char* flags) {
  if (const auto fault = layout_fault(service.model, layout, flags)) throw InputError(*fault);
  return make_worker(service, layout, system.scale_up.domain);
}

/// The share of a request's time in its worker that it would not need if prompts were free.
double prompt_share(const Cluster& cluster, const Loop& loop) {
  if (cluster.prefill) return 0;
  const Time decoding = (cluster.demand.osl - 1) * loop.tpot;
  const Time seated = loop.ttft - loop.queued / loop.requests_per_s * second + decoding;
  return std::clamp(1 - (1 - loop.prefill_share) * (decoding / seated), 0.0, 1.0);
}

}  // namespace

Cluster make_cluster(const Service& service, const Deployment& deployment) {
  check(deployment);
  Cluster cluster{.demand = service.demand,
                  .worker = checked_worker(service, deployment.layout, deployment.system, "--")};
  if (!deployment.prefill) return cluster;
  if (service.demand.osl <= 1) {
    throw InputError(
        "--osl: 1 leaves a decode pool nothing to do; give 2 or more, or no prefill pool");
  }
  const System& system =
      deployment.prefill->system ? *deployment.prefill->system : deployment.system;
  cluster.prefill = checked_worker(service, deployment.prefill->layout, system, "--prefill-");
  cluster.one_system = system.name == deployment.system.name;
  return cluster;
}

Solution solve(const Cluster& cluster, const Drive& drive, const Device& device,
               const Device& prefill_device) {
  const Demand& demand = cluster.demand;
  const Layout& layout = cluster.worker.layout();
  const int chunk =
      drive.prefill_chunk.value_or(static_cast<int>(prefill_device.serving.prefill_chunk));
  Solution solution{.users = drive.users,
                    .prefill_chunk = chunk,
                    .memory = memory_account(cluster.worker, reserved_context(demand, device),
                                             cluster.prefill ? 0 : chunk, device)};
  if (!cluster.prefill) {
    if (!solution.fits()) return solution;
    const WorkerLoad load{.users = static_cast<double>(drive.users),
                          .max_sequences = static_cast<double>(solution.memory.max_sequences),
                          .prefill_chunk = static_cast<double>(chunk)};
    solution.loop = aggregated_loop(cluster.worker, layout.dp, demand, load, device);
    return solution;
  }

  const Worker& reader = *cluster.prefill;
  const MemoryAccount reader_memory = memory_account(reader, demand.isl, chunk, prefill_device);
  solution.prefill_memory = reader_memory;
  if (!solution.fits()) return solution;
  const Intake intake = make_intake(
      prefill_rates(reader, demand, chunk, reader_memory.max_sequences, prefill_device),
      reader.layout().dp, transfer_end(reader, demand, prefill_device), layout.dp,
      transfer_end(cluster.worker, demand, device),
      share_a_domain(cluster.one_system, layout.gpus() + reader.layout().gpus(), device));
  solution.kv_transfer = intake.transfer;
  solution.loop = disaggregated_loop(intake, cluster.worker, demand, drive.users,
                                     solution.memory.max_sequences, device);
  return solution;
}

Time burst_ttft(const Cluster& cluster, const Solution& solution, const Device& prefill_device) {
  const Worker& reader = cluster.prefill ? *cluster.prefill : cluster.worker;
  const double users = solution.users;
  const double admitted = users - solution.loop.queued;
  const Time reading =
      burst_prefill(reader, cluster.demand, std::max(1.0, admitted / reader.layout().dp),
                    solution.prefill_chunk, prefill_device);
  // Those who are not admitted enter in later waves, each a whole request long.
  const double waves = users / admitted;
  const double whole = std::floor(waves);
  const double mean_wave = whole * (waves - (whole + 1) / 2) / waves;
  const Time handover = solution.kv_transfer
                            ? *solution.kv_transfer + prefill_device.serving.handover_overhead
                            : Time{};
  return reading + handover + mean_wave * admitted / solution.loop.requests_per_s * second;
}

Point make_point(const Service& service, const Cluster& cluster, const Solution& solution,
                 const Platform& platform, const Platform& prefill) {
  const Loop& loop = solution.loop;
  const Layout& layout = cluster.worker.layout();
  const int prefill_gpus = cluster.prefill ? cluster.prefill->layout().gpus() : 0;
  const double tokens_per_s = loop.requests_per_s * cluster.demand.osl;
  Point point{.system = platform.system.name,
              .mode = cluster.prefill ? Mode::disaggregated : Mode::aggregated,
              .gpus = layout.gpus() + prefill_gpus,
              .layout = layout,
              .concurrency = solution.users,
              .prefill_chunk = solution.prefill_chunk,
              .ttft = loop.ttft,
              .burst_ttft = burst_ttft(cluster, solution, prefill.device),
              .output_tok_s_per_gpu = tokens_per_s / (layout.gpus() + prefill_gpus),
              .requests_per_s = loop.requests_per_s,
              .decode_batch = loop.decoding,
              .queued_users = loop.queued,
              .projected = !platform.engine.projected.empty()};
  if (cluster.prefill) point.prefill_layout = cluster.prefill->layout();
  if (!cluster.one_system) point.prefill_system = prefill.system.name;
  if (cluster.demand.osl > 1) {
    point.tpot = loop.tpot;
    point.tok_s_per_user = second / loop.tpot;
  }
  const auto decode_cost = fleet_cost(platform.system, layout.gpus());
  const auto prefill_cost = fleet_cost(prefill.system, prefill_gpus);
  if (decode_cost && prefill_cost)
    point.cost_per_m_output_tokens = cost_per_million(*decode_cost + *prefill_cost, tokens_per_s);
  point.economics = token_economics({.decode = {&platform.system, layout.gpus()},
                                     .prefill = {&prefill.system, prefill_gpus},
                                     .workload = service.workload,
                                     .requests_per_s = loop.requests_per_s,
                                     .prompt_share = prompt_share(cluster, loop)},
                                    service.api_prices);
  point.uncertainty =
      uncertainty_of(point, novelty_of(service, cluster, platform, prefill), platform);
  return point;
}

}  // namespace llmsim
