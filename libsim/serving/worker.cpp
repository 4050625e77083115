#include "serving/worker.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "serving/exchange.hpp"
#include "serving/images.hpp"
#include "specs/layout.hpp"

namespace llmsim {
namespace {

// Engines size their workspace for the prefill chunk and for the decode tokens beside it.
constexpr double workspace_decode_tokens = 512;

// Short and long kernels alternate, so the host and the GPU each wait for the other at times.
constexpr double launch_unhidden = 0.5;

/// A separate drafter is split over as many of the tensor-parallel ranks as it can be.
Layout drafter_layout(const ResolvedJob& resolved, const Model& drafter, Layout layout) {
  layout.pp = 1;
  layout.overlap = false;
  if (resolved.drafter_is_mtp) return layout;
  int tp = layout.tp;
  while (layout.tp % tp != 0 || !runs(drafter, {.tp = tp})) --tp;
  return {.tp = tp};
}

/// What the engine's fractions leave for the cache, which is negative if the rest does not fit.
Bytes cache_pool(const MemoryAccount& account, double prefill_chunk,
                 const ServingConstants& engine) {
  const Bytes free = account.capacity - account.weights - account.activations - account.runtime;
  if (account.capacity <= Bytes{}) return free;
  const Bytes usable = account.capacity - (account.runtime - account.collectives - account.graphs);
  // An engine that derives its own fraction does so unless it is given one.
  const Bytes headroom =
      std::max(engine.least_headroom, engine.headroom + prefill_chunk * engine.headroom_per_token);
  const double fraction =
      engine.memory_fraction < 1 ? engine.memory_fraction : 1 - headroom / account.capacity;
  // SGLang's fraction covers weights and cache, and vLLM's all that it measures. TensorRT-LLM's is
  // of what is free after loading.
  const Bytes allowed = engine.static_fraction > 0
                            ? fraction * (usable - account.collectives) - account.weights
                            : fraction * usable - account.weights - account.activations -
                                  account.collectives - engine.graphs_counted * account.graphs;
  return std::min(allowed, engine.free_memory_fraction * free);
}

/// Null unless the worker has the low-latency kernels' buffer.
const Dispatcher* buffered(const Worker& worker, const Device& device) {
  const std::optional<Dispatcher>& dispatcher = device.rules->dispatcher;
  return dispatcher &&
                 has_low_latency_buffer(exchange_backend(worker.layout(), worker.role, device))
             ? &*dispatcher
             : nullptr;
}

/// Takes that buffer out of the pool, for the most sequences that then fit.
void add_dispatch_buffer(MemoryAccount& account, Bytes& pool, double& most, const Worker& worker,
                         const Dispatcher& dispatcher) {
  const Bytes per_token = dispatcher.buffer_bytes * worker.dispatched_values * byte;
  const Bytes each = account.kv_per_sequence + worker.queries * per_token;
  if (each > Bytes{}) most = std::clamp(std::floor(pool / each), 0.0, most);
  account.dispatch_tokens =
      std::max(dispatcher.least_tokens, static_cast<int>(most * worker.queries));
  account.dispatch_buffer = account.dispatch_tokens * per_token;
  account.runtime += account.dispatch_buffer;
  pool -= account.dispatch_buffer;
}

MemoryAccount stage_account(const Worker& worker, const Stage& stage, double context,
                            double prefill_chunk, const Device& device) {
  const Layers& layers = *worker.graph.layers;
  const ServingConstants& engine = device.serving;
  MemoryAccount account{.weights = device.weights_only ? stage.weights : stage.loaded,
                        .capacity = device.capacity};
  const bool samples = stage.counts[layers.output()] > 0;
  const bool drafts = worker.drafter && samples;
  if (drafts) account.weights += worker.drafter_weights;

  if (!device.weights_only) {
    account.activations = (prefill_chunk + workspace_decode_tokens) * layers.activations;
    if (worker.layout().worker_gpus() > 1) account.collectives = engine.collective_reserve;
    account.graphs = engine.graph_reserve;
    account.runtime = engine.runtime_reserve + account.collectives + account.graphs;
    account.kv_per_sequence = cache_size(worker.graph, stage, context, engine.beyond_window);
    if (drafts)
      account.kv_per_sequence +=
          cache_size(*worker.drafter, worker.drafter->stages.front(), context);
  }

  // A step's activations are freed before its tokens are sampled. Where the sampler would take most
  // of what the weights leave, the batch limit is taken to be lowered until it takes half.
  double most = batch_limit(worker, device);
  if (samples && engine.logit_bytes > 0 && !device.weights_only) {
    const Bytes logits = layers.vocab * engine.logit_bytes * byte;
    const Bytes room = cache_pool(account, prefill_chunk, engine) + account.activations;
    most = std::clamp(room / logits / 2, 1.0, most);
    account.activations = std::max(account.activations, most * logits);
  }

  Bytes pool = cache_pool(account, prefill_chunk, engine);
  if (const Dispatcher* dispatcher = buffered(worker, device))
    add_dispatch_buffer(account, pool, most, worker, *dispatcher);
  const Bytes taken = account.weights + account.activations + account.runtime;
  account.kv_pool = std::max(pool, Bytes{});
  account.unused = device.capacity - taken - account.kv_pool;

  const double fit = pool < Bytes{}                      ? 0
                     : account.kv_per_sequence > Bytes{} ? pool / account.kv_per_sequence
                                                         : engine.max_batch;
  account.max_sequences = static_cast<int>(std::min(fit, most)) * worker.layout().attention_dp;
  return account;
}

/// The share of steps like this that are too large for the CUDA graphs that read prompts. Steps
/// vary round their mean batch, so it grows gradually.
double eager_share(const Batch& batch, const ServingConstants& engine) {
  if (batch.prompts.count <= 0) return 0;
  return engine.graph_tokens > 0 ? std::clamp(batch.tokens() / engine.graph_tokens - 0.5, 0.0, 1.0)
                                 : 1;
}

Time exposed_host_time(const Layout& layout, const Batch& batch, const Demand& demand,
                       const Device& device) {
  const ServingConstants& engine = device.serving;
  const double sequences = batch.decoding.count;
  const Time host =
      engine.step_overhead + sequences * engine.sequence_overhead +
      demand.draft_tokens * (engine.draft_overhead + sequences * engine.draft_sequence_overhead);
  if (layout.attention_dp == 1) return host;
  const bool remote = layout.stage_gpus() > device.scale_up.domain;
  return host + (engine.rank_sync + (remote ? engine.remote_sync : Time{})) *
                    (1 + engine.draft_syncs * demand.draft_tokens);
}

/// The requests' worth of prompt tokens in a batch.
double requests_read(const Batch& batch, const Demand& demand) {
  return batch.prompts.count > 0 && demand.prompt > 0 ? batch.prompt_tokens() / demand.prompt : 0;
}

Time encoding_time(const Worker& worker, const Batch& batch, const Demand& demand,
                   const Device& device) {
  if (!demand.images || batch.prompts.count <= 0 || device.weights_only) return {};
  return requests_read(batch, demand) * encoder_time(*demand.images, worker.layout().tp, device);
}

}  // namespace

Worker make_worker(const ResolvedJob& resolved, const Layout& layout, int domain,
                   const Worker* like, Detail detail) {
  Worker worker{.graph = build_graph(
                    like != nullptr
                        ? like->graph.layers
                        : build_layers(resolved.model, resolved.precision, layout, domain, detail),
                    layout, domain),
                .queries = 1 + resolved.demand.draft_tokens};
  for (const Block& block : resolved.model.blocks) {
    if (const auto* experts = std::get_if<Experts>(&block.feed_forward)) {
      worker.dispatched_values =
          std::max(worker.dispatched_values, 1.0 * (experts->count + layout.redundant_experts) *
                                                 experts->latent.value_or(resolved.model.hidden));
    }
  }
  if (like != nullptr) {
    worker.graph.tariff = like->graph.tariff;
    worker.drafter = like->drafter;
    worker.drafter_weights = like->drafter_weights;
  }
  if (like != nullptr || !resolved.drafter) return worker;

  const Model& drafter = *resolved.drafter;
  Precision precision =
      resolved.drafter_is_mtp ? resolved.precision : resolve_precision(drafter, {});
  precision.kv_cache = resolved.precision.kv_cache;
  worker.drafter =
      build_graph(drafter, precision, drafter_layout(resolved, drafter, layout), domain);
  worker.drafter_weights = resolved.drafter_is_mtp
                               ? worker.drafter->layers->segments.front().weights()
                               : worker.drafter->stages.front().weights;
  return worker;
}

void price_on(Worker& worker, const Device& device) {
  worker.graph.tariff = tariff_of(worker.graph, device);
  if (worker.drafter) worker.drafter->tariff = tariff_of(*worker.drafter, device);
}

DecodeLoad decode_load(const Worker& worker, const Demand& demand, double sequences,
                       const Device& device) {
  if (demand.osl <= 1) return {};
  const Layout& layout = worker.layout();
  const double on_rank = std::max(1.0, sequences / layout.attention_dp);
  const double in_flight = std::min<double>(layout.pp, on_rank);
  // Requests end at random, so the ranks' batches drift apart, and all wait for the largest.
  const double mean = sequences / (in_flight * layout.attention_dp);
  const double excess =
      layout.attention_dp > 1
          ? device.serving.rank_imbalance * std::sqrt(mean * std::log(layout.attention_dp))
          : 0;
  const double busiest = std::clamp(mean + excess, 1.0, std::max(1.0, sequences / in_flight));
  const double queries = 1 + demand.draft_tokens;
  return {
      .batch = {.decoding = {.count = busiest, .queries = queries, .cached = demand.mean_context()},
                .worker_tokens = sequences / in_flight * queries,
                .role = worker.role},
      .in_flight = in_flight};
}

Batch with_prompts(Batch batch, const Demand& demand, double piece, double tokens,
                   double worker_tokens) {
  // A piece has, on average, the cached prefix and half of the other pieces before it.
  // Attention grows with the square of a length, whose mean is (1 + cv^2) times that of the mean.
  const double longer = demand.isl_cv * demand.isl_cv * demand.isl / 2 + demand.deeper;
  batch.prompts = {.count = tokens / piece,
                   .queries = piece,
                   .cached = demand.isl - demand.prompt + (demand.prompt - piece) / 2 + longer};
  batch.worker_tokens += worker_tokens;
  return batch;
}

Time drafting_time(const Worker& worker, const Batch& batch, const Demand& demand,
                   const Device& device) {
  if (!worker.drafter) return {};
  // The first pass catches up with all that the model has just seen. Each later one adds a token.
  const auto on_drafter = [&](Batch pass) {
    if (worker.drafter->layout.attention_dp == 1) pass.worker_tokens = pass.tokens();
    return step_time(*worker.drafter, pass, device).latency;
  };
  Batch later{.decoding = batch.decoding, .role = batch.role};
  later.decoding.queries = 1;
  later.worker_tokens = later.decoding.count * worker.layout().attention_dp;
  const bool repeats = demand.draft_tokens > 1 && batch.decoding.count > 0;
  return on_drafter(batch) + (repeats ? (demand.draft_tokens - 1) * on_drafter(later) : Time{});
}

StepTime worker_step(const Worker& worker, const Batch& batch, const Demand& demand,
                     const Device& device, SegmentMemo* memo) {
  StepTime step = step_time(worker.graph, batch, device, memo);
  const Time drafting = drafting_time(worker, batch, demand, device);
  step.latency += drafting;
  step.pace += drafting;
  if (device.weights_only) return step;

  // Without a CUDA graph, a step is no faster than the host can launch it.
  const ServingConstants& engine = device.serving;
  if (const double eager = eager_share(batch, engine); eager > 0) {
    const Time launching =
        eager * (worker.graph.operators + worker.graph.expert_layers * engine.expert_launches) *
        engine.launch_time;
    step.latency = overlapped(step.latency, launching, launch_unhidden);
    step.pace = overlapped(step.pace, launching / worker.layout().pp, launch_unhidden);
  }
  const Time beside = batch.decoding.count * engine.sequence_work;
  const Time added = exposed_host_time(worker.layout(), batch, demand, device) +
                     encoding_time(worker, batch, demand, device) +
                     requests_read(batch, demand) * demand.loading;
  return {.latency = std::max(step.latency, beside) + added,
          .pace = std::max(step.pace, beside) + added};
}

std::vector<OperatorTime> beside_the_graph(const Worker& worker, const Batch& batch,
                                           const Demand& demand, const Device& device) {
  std::vector<OperatorTime> rows;
  const Time drafting = drafting_time(worker, batch, demand, device);
  if (worker.drafter) {
    rows.push_back(
        {.name = "drafting",
         .time = drafting,
         .speed_of_light = drafting_time(worker, batch, demand, at_speed_of_light(device))});
  }
  const Time encoding = encoding_time(worker, batch, demand, device);
  if (encoding > Time{}) {
    rows.push_back(
        {.name = "image encoder",
         .time = encoding,
         .speed_of_light = encoding_time(worker, batch, demand, at_speed_of_light(device)),
         .bound = Bound::compute});
  }
  const Time loading = requests_read(batch, demand) * demand.loading;
  if (loading > Time{})
    rows.push_back({.name = "cache loading", .time = loading, .bound = Bound::host});
  const Time host = worker_step(worker, batch, demand, device).latency - drafting - encoding -
                    loading - step_time(worker.graph, batch, device).latency;
  if (host > nanosecond) rows.push_back({.name = "host", .time = host, .bound = Bound::host});
  return rows;
}

MemoryAccount memory_account(const Worker& worker, double context, double prefill_chunk,
                             const Device& device) {
  std::optional<MemoryAccount> fullest;
  Bytes weights = worker.drafter_weights;
  for (const Stage& stage : worker.graph.stages) {
    weights += stage.copies * (device.weights_only ? stage.weights : stage.loaded);
    const MemoryAccount account = stage_account(worker, stage, context, prefill_chunk, device);
    if (!fullest || std::pair(account.max_sequences, fullest->weights) <
                        std::pair(fullest->max_sequences, account.weights)) {
      fullest = account;
    }
  }
  MemoryAccount account = fullest.value_or(MemoryAccount{});
  account.worker_weights = worker.layout().stage_gpus() * weights;
  return account;
}

MemoryAccount memory_for(const Worker& worker, Role role, const Demand& demand,
                         double prefill_chunk, const Device& device) {
  const double context = role == Role::prefill ? demand.isl : reserved_context(demand, device);
  const MemoryAccount mean = memory_account(worker, context, prefill_chunk, device);
  // The last turn is under twice the mean.
  if (!demand.dialogue || mean.max_sequences > 2 * worker.layout().attention_dp) return mean;
  const double longest = demand.last_input() + (role == Role::prefill ? 0 : demand.osl);
  const MemoryAccount last = memory_account(worker, longest, prefill_chunk, device);
  return last.max_sequences == 0 ? last : mean;
}

double batch_limit(const Worker& worker, const Device& device) {
  const double most = device.serving.max_batch;
  const Dispatcher* dispatcher = buffered(worker, device);
  if (dispatcher == nullptr || dispatcher->tokens == 0) return most;
  return std::clamp(std::floor(dispatcher->tokens / worker.queries), 1.0, most);
}

double held_steps(const Layout& layout, const Device& device) {
  const bool barred = layout.pp > 1 && device.rules->pipeline_excludes.has(Companion::prompt_hold);
  return layout.attention_dp == 1 || barred ? 0 : device.serving.prompt_hold;
}

int usual_chunk(const Layout& layout, Role role, const Device& device) {
  const ServingConstants& engine = device.serving;
  const double ranks = engine.shared_chunk > 0 && role == Role::both ? layout.attention_dp : 1;
  return static_cast<int>(std::ceil(engine.prefill_chunk / ranks));
}

Time arrival_time(const Demand& demand, const Device& device) {
  return device.weights_only
             ? Time{}
             : device.serving.request_overhead + demand.isl * device.serving.token_overhead;
}

double reserved_context(const Demand& demand, const Device& device) {
  return demand.isl +
         device.serving.output_reserved * demand.osl * (1 + demand.osl_cv * demand.osl_cv);
}

}  // namespace llmsim
