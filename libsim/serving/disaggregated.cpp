#include "serving/disaggregated.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

namespace llmsim {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The request rate at which `users` are all accounted for. The answer lies between any guess and
/// the rate that Little's law gives for its wait, so each guess at least halves the range.
double balanced_rate(const PrefillPath& prefill_path, Time decode_time, double users) {
  const auto rate_after = [&](double guess) {
    return users / (decode_time + intake_time(prefill_path, guess)).in(second);
  };
  double low = 0;
  double high = std::min(second / prefill_path.interval, rate_after(0));
  for (const double close = 1e-13 * high; high - low > close;) {
    const double guess = (low + high) / 2;
    const double next = rate_after(guess);
    low = std::max(low, std::min(guess, next));
    high = std::min(high, std::max(guess, next));
  }
  return low;
}

/// Half a full step, shared among the workers to which a request may go.
Time queue_unit(const PrefillPath& prefill_path) {
  const PrefillRates& rates = prefill_path.rates;
  return rates.crowded / (2 * (1 + rates.free_share * (prefill_path.workers - 1)));
}

}  // namespace

PrefillRates prefill_rates(const Worker& worker, const Demand& demand, double prefill_chunk,
                           double max_sequences, const Device& device, SegmentMemo* memo) {
  const Layout& layout = worker.layout();
  const double pieces = std::ceil(demand.prompt / prefill_chunk);
  const double piece = demand.prompt / pieces;
  const Batch single = with_prompts({}, demand, piece, piece, piece);
  const StepTime lone = worker_step(worker, single, demand, device, memo);

  // A full step holds the chunk, or as many prompts as the cache has room for.
  const double room = max_sequences / (layout.attention_dp * layout.pp) * demand.prompt;
  const double tokens = std::max(piece, std::min(prefill_chunk, room));
  const Batch batch = with_prompts({}, demand, piece, tokens, tokens * layout.attention_dp);
  const StepTime full = batch == single ? lone : worker_step(worker, batch, demand, device, memo);
  const Time alone = lone.latency + (pieces - 1) * lone.pace;
  return {.overhead = arrival_time(demand, device) + device.serving.handover_overhead,
          .alone = alone,
          .crowded = std::max(
              alone, full.latency + (std::max(1.0, demand.prompt / tokens) - 1) * full.pace),
          .interval = full.pace * (demand.prompt / batch.worker_tokens),
          .full_batch = batch,
          .ranks = static_cast<double>(layout.attention_dp)};
}

TransferEnd transfer_end(const Worker& worker, const Demand& demand, const Device& device) {
  const double share = device.serving.transfer_share;
  TransferEnd end{.ranks = static_cast<double>(worker.layout().attention_dp),
                  .nearby = share * pair_bandwidth(false, device),
                  .network = share * pair_bandwidth(true, device)};
  if (device.weights_only) return end;
  end.latency = device.scale_out.base_latency + device.scale_out.latency;
  for (const Stage& stage : worker.graph.stages) {
    end.on_gpu = std::max(end.on_gpu, cache_size(worker.graph, stage, demand.isl));
  }
  return end;
}

PrefillPath make_intake(const PrefillRates& rates, int prefill_workers, TransferEnd from,
                        int decode_workers, TransferEnd to, bool same_domain) {
  // Each GPU moves its own part over its own link, and the slower side sets the time.
  const Time sending = from.on_gpu / (same_domain ? from.nearby : from.network);
  const Time receiving = to.on_gpu / (same_domain ? to.nearby : to.network);
  return {.rates = rates,
          .workers = static_cast<double>(prefill_workers),
          .transfer = std::max(sending, receiving) +
                      (same_domain ? Time{} : std::max(from.latency, to.latency)),
          .interval =
              std::max({rates.interval / prefill_workers, sending / (prefill_workers * from.ranks),
                        receiving / (decode_workers * to.ranks)})};
}

Time intake_time(const PrefillPath& prefill_path, double requests_per_s) {
  const double load = requests_per_s * prefill_path.interval.in(second);
  if (load >= 1) return infinity * second;
  const PrefillRates& rates = prefill_path.rates;
  // Steps fill up as the load rises. An arrival at a busy worker waits out half a step, and near
  // saturation whole steps' worth of prompts queue up (M/D/1, shared among the workers).
  const Time resolved = rates.alone + load * (rates.crowded - rates.alone);
  const double offered = requests_per_s * rates.alone.in(second) / prefill_path.workers;
  const Time residual = offered / (1 + offered) * rates.unevenness * resolved / 2;
  const Time queue = load * load / (1 - load) * queue_unit(prefill_path);
  return rates.overhead + residual + queue + resolved + prefill_path.transfer;
}

double most_intake(const PrefillPath& prefill_path, Time limit) {
  const double capacity = second / prefill_path.interval;
  const Time unit = queue_unit(prefill_path);
  const auto load_for = [&](Time queue) {
    return queue > Time{} ? 2 / (1 + std::sqrt(1 + 4 * (unit / queue))) : 0;
  };
  // The queue may take what an idle pool leaves of the limit, less what else grows with the load.
  const Time spare = limit - intake_time(prefill_path, 0);
  double high = load_for(spare);
  double low = load_for(spare - (intake_time(prefill_path, high * capacity) - limit));
  while (high - low > 1.0 / 256) {
    const double middle = (low + high) / 2;
    (intake_time(prefill_path, middle * capacity) <= limit ? low : high) = middle;
  }
  return (high + 1e-9) * capacity;
}

Time decode_time(const Worker& worker, const Demand& demand, double batch, const Device& device) {
  const DecodeLoad load = decode_load(worker, demand, batch, device);
  return demand.decode_steps() *
         round_time(worker_step(worker, load.batch, demand, device), load.in_flight);
}

double users_to_fill(const PrefillPath& prefill_path, const DecodePool& pool) {
  const double rate = pool.requests_per_s();
  return pool.workers * pool.batch +
         rate * (intake_time(prefill_path, rate) + prefill_path.pause).in(second);
}

SteadyState settle_loop(const PrefillPath& prefill_path, const DecodePool& pool,
                        const Demand& demand, double users) {
  const double filling = users_to_fill(prefill_path, pool);
  const Time elsewhere = pool.decode_time + prefill_path.pause;
  const double rate =
      users >= filling ? pool.requests_per_s() : balanced_rate(prefill_path, elsewhere, users);
  return {.ttft = users / rate * second - elsewhere,
          .tpot = pool.decode_time / (demand.osl - 1),
          .requests_per_s = rate,
          .decoding = rate * pool.decode_time.in(second) / pool.workers,
          .queued = std::max(0.0, users - filling),
          .prefill_share = rate * prefill_path.interval.in(second)};
}

SteadyState disaggregated_loop(const PrefillPath& prefill_path, const Worker& decoder,
                               const Demand& demand, double users, int max_sequences,
                               const Device& device) {
  const double workers = decoder.layout().dp;
  const auto pool_at = [&](int batch) {
    return DecodePool{.workers = workers,
                      .batch = static_cast<double>(batch),
                      .decode_time = decode_time(decoder, demand, batch, device)};
  };
  const int most = static_cast<int>(std::min<double>(max_sequences, std::ceil(users / workers)));
  const int batch = *std::ranges::partition_point(std::views::iota(1, most), [&](int size) {
    return users_to_fill(prefill_path, pool_at(size)) < users;
  });
  SteadyState steady = settle_loop(prefill_path, pool_at(batch), demand, users);
  steady.decode_batch = decode_load(decoder, demand, batch, device).batch;
  steady.prefill_batch = prefill_path.rates.full_batch;
  const Time unloaded = intake_time(prefill_path, 0);
  steady.reading = prefill_path.rates.alone;
  steady.behind = std::max(Time{}, steady.ttft - unloaded);
  steady.prompts_met = steady.behind / prefill_path.rates.crowded * 2;
  const double busy = users - steady.requests_per_s * prefill_path.pause.in(second);
  steady.saturation = std::max(steady.prefill_share, busy / (workers * max_sequences));
  return steady;
}

}  // namespace llmsim
