#include "training/passes.hpp"

#include <algorithm>
#include <variant>

#include "specs/training_layout.hpp"

namespace llmsim {
namespace {

// A backward pass reads an elementwise kernel's input as well as the gradient of its output.
constexpr double elementwise_backward = 1.5;
// An adapter is two thin matmuls and a sum, each of which streams activations.
constexpr double adapter_kernels = 3;
// Launches and kernels take turns where they are about as long.
constexpr double host_unhidden = 0.2;
constexpr double transfer_unhidden = 0.25;
// The rows of a table that were looked up are read and written again, with AdaGrad's state.
constexpr double row_update_passes = 4;

/// Sums up the operators of one segment.
class Tally {
 public:
  Tally(const ResolvedTrainingJob& resolved, const TrainingLayout& layout,
        const TrainingDevice& training_device, bool is_block)
      : job_(resolved.job),
        resolved_(resolved),
        layout_(layout),
        training_device_(training_device),
        device_(training_device.device),
        c_(training_device.constants),
        queries_(1.0 * job_.seq_len / layout.cp),
        tokens_(layout.micro_batch * queries_),
        recompute_(is_block ? layout.recompute : Recompute::none) {}

  void add(const Matmul& matmul, const Operator& op) {
    matmuls_ += matrix_time(matmul, tokens_, 1) + cast_time(matmul, tokens_);
    launches_ += forwards(c_.selective_share) + (resolved_.frozen() ? 1 : 2);
    if (adapter_parameters(op, resolved_) == 0) return;
    const Elementwise adapter{
        .traffic = c_.adapter_passes * (matmul.inputs + matmul.outputs) * activation_size,
        .kernels = adapter_kernels};
    stream(adapter, tokens_, forwards(1) + 2);
  }

  void add(const Elementwise& kernel, const Operator& op) {
    // Sequence parallelism splits what works on whole hidden states, and the loss is always split.
    const bool split =
        op.tokens == Tokens::sampled || (op.part == Part::residual && job_.sequence_parallel);
    stream(kernel, split ? tokens_ / layout_.tp : tokens_, passes_of(op, elementwise_backward));
  }

  void add(const AttentionShape& shape, const Operator& /*op*/) {
    const double passes = forwards(job_.flash_attention ? 0 : 1);
    attention_ += job_.flash_attention ? (passes + c_.attention_backward) * fused_attention(shape)
                                       : (passes + 2) * plain_attention(shape);
    launches_ += (passes + 1) * layout_.cp;

    // Keys and values go round once forward. Backward they go round again, with their gradients.
    const Collective ring{.kind = CollectiveKind::all_gather,
                          .group = place(layout_.cp, device_.scale_up.domain, layout_.tp)};
    const double seen = std::min<double>(job_.seq_len, layout_.cp * key_limit(shape));
    const Bytes size = layout_.micro_batch * seen * shape.kv_heads * shape.widths * activation_size;
    cp_ += (passes + 2) * collective_cost(ring, size, device_).time;
  }

  void add(const Scan& scan, const Operator& /*op*/) {
    const Sequences prompts{.count = 1.0 * layout_.micro_batch, .queries = queries_};
    attention_ +=
        (forwards(0) + c_.attention_backward) * scan_cost(scan, {}, prompts, device_).time;
    launches_ += forwards(0) + 1;
  }

  void add(RoutedExperts experts, const Operator& op) {
    experts.dealt_evenly = job_.routing != Routing::learned;
    const double group_tokens = tokens_ * expert_group(job_.model, layout_) / layout_.tp;
    const double rows =
        expert_load(experts, group_tokens, {routed_skew(experts, c_.expert_skew)}).rows;
    const Matmul up{experts.hidden, (experts.matrices - 1) * experts.width, experts.encoding,
                    experts.weight_size};
    const Matmul down{experts.width, experts.hidden, experts.encoding, experts.weight_size};
    for (const Matmul& matrix : {up, down}) {
      matmuls_ += matrix_time(matrix, rows, experts.local) / c_.expert_speed +
                  c_.expert_streams * cast_time(matrix, rows);
    }
    stream({.traffic = c_.expert_streams * experts.matrices * experts.width * activation_size},
           rows, forwards(1) + elementwise_backward);
    const double biases = op.vectors / experts.local;
    const Bytes moved = rows * (experts.hidden * c_.expert_row_passes * byte +
                                biases * c_.expert_bias_passes * activation_size);
    streams_ += (forwards(0) + 1) * stream_cost(moved, {}, device_).time;
    if (layout_.ep > 1) add_exchanges(experts, rows);
    routing_ += c_.expert_host_time * (job_.routing == Routing::capped ? c_.capped_host_share : 1) *
                (forwards(0) + 2) / 3;
  }

  void add(const TokenCollective& sum, const Operator& /*op*/) {
    const auto time = [&](CollectiveKind kind, double share) {
      return collective_cost({kind, group_of(sum)}, share * tokens_ * sum.per_token, device_).time;
    };
    if (sum.kind != CollectiveKind::custom_all_reduce) {
      // Only an edit adds these. The gradients go back the same way.
      tp_ += (forwards(0) + 1) * time(sum.kind, 1);
      return;
    }
    // Tokens come back from their experts already summed and split by sequence.
    if (exchanges_ && !shares_experts()) return;
    if (!job_.sequence_parallel) {
      tp_ += (forwards(0) + 1) * time(CollectiveKind::all_reduce, 1);
      return;
    }
    // Each pass gathers narrowed inputs and scatters sums. Weight gradients gather once more.
    const double narrowed = value_size({.encoding = resolved_.precision}) / activation_size;
    const Time gather = time(CollectiveKind::all_gather, narrowed);
    tp_ += (forwards(0) + 1) * (gather + time(CollectiveKind::reduce_scatter, 1)) +
           (resolved_.frozen() ? Time{} : gather);
  }

  /// Training sends tokens its own way, in `add_exchanges`.
  void add(const Exchange& /*served*/, const Operator& /*op*/) {}

  /// Each of its two gradients is taken to cost what the product does.
  void add(const Convolution& matrix, const Operator& op) {
    const Matmul cast{input_count(matrix), op.frozen ? 0 : matrix.positions * matrix.outputs,
                      matrix.encoding};
    matmuls_ += passes_of(op, 2) * convolution_cost(matrix, tokens_, device_).time +
                cast_time(cast, tokens_);
    launches_ += passes_of(op, 2);
  }

  void add(const GroupNorm& norm, const Operator& op) { add(as_stream(norm), op); }

  void add(const FullAttention& shape, const Operator& op) {
    attention_ += passes_of(op, c_.attention_backward) *
                  full_attention_cost(shape, tokens_, device_).time / attention_speed();
    launches_ += passes_of(op, 1);
  }

  /// Gradients go back over the fabric as the rows came.
  void add(const Gather& table, const Operator& op) {
    const GatherCost cost = gather_cost(table, tokens_, device_);
    const double row_passes = passes_of(op, sharded_table(op) != nullptr ? row_update_passes : 1);
    streams_ += row_passes * cost.gpu;
    tables_ += passes_of(op, 1) * cost.fabric + row_passes * cost.host;
    launches_ += passes_of(op, 1);
  }

  [[nodiscard]] Passes finish() const {
    // Frameworks overlap tensor parallelism through shared memory, so only inside a domain.
    const double tp_share = layout_.tp > device_.scale_up.domain ? 1
                            : job_.sequence_parallel             ? c_.tp_exposure
                                                                 : c_.all_reduce_exposure;
    Passes passes{.compute = (matmuls_ + attention_ + streams_) / job_.kernel_speed,
                  .tp = exposed(tp_, tp_share, matmuls_),
                  .cp = exposed(cp_, c_.cp_exposure, attention_),
                  .ep = (layout_.virtual_stages > 1 ? c_.interleaved_share : 1) * ep_,
                  .tables = tables_};
    const Time busy = passes.total();
    passes.host = overlapped(busy, launches_ * c_.launch_time + routing_, host_unhidden) - busy;
    return passes;
  }

 private:
  /// How often an operator runs forward, if selective recomputation repeats this share of it.
  [[nodiscard]] double forwards(double selective) const {
    return recompute_ == Recompute::full        ? 2
           : recompute_ == Recompute::selective ? 1 + selective
                                                : 1;
  }

  [[nodiscard]] double passes_of(const Operator& op, double backward) const {
    return op.frozen ? 1 : forwards(1) + backward;
  }

  [[nodiscard]] double attention_speed() const {
    return training_device_.attention_speed * (job_.fp8_attention ? c_.fp8_attention_speed : 1);
  }

  [[nodiscard]] bool shares_experts() const {
    return std::ranges::any_of(job_.model.blocks, [](const Block& block) {
      const auto* experts = std::get_if<Experts>(&block.feed_forward);
      return experts != nullptr && experts->shared_width > 0;
    });
  }

  /// Each GPU sends its share of the tokens to one slice of their experts, in 16 bits. The GPUs
  /// that hold the slices of an expert then gather its rows, and scatter the sums.
  void add_exchanges(const RoutedExperts& experts, double rows) {
    exchanges_ = true;
    const int domain = device_.scale_up.domain;
    const int slices = expert_group(job_.model, layout_) / layout_.ep;
    const Placement group = place(layout_.ep, domain, slices);
    const Bytes token = experts.hidden * activation_size;
    const bool remote = group.domains > 1;
    for (const bool combine : {false, true}) {
      const Cost sent = exchange_cost(plan_exchange(group, experts.top_k, 1, token, combine),
                                      remote ? ExchangeKind::throughput : ExchangeKind::direct,
                                      tokens_ / layout_.tp, device_);
      const Collective shared{combine ? CollectiveKind::reduce_scatter : CollectiveKind::all_gather,
                              place(slices, domain)};
      ep_ += (forwards(0) + 1) * ((remote ? c_.remote_slowdown : c_.exchange_slowdown) * sent.time +
                                  collective_cost(shared, rows * token, device_).time);
    }
  }

  void stream(Elementwise kernel, double tokens, double passes) {
    kernel.traffic *= c_.elementwise_passes;
    streams_ += passes * elementwise_cost(kernel, tokens, device_).time;
    launches_ += passes * kernel.kernels;
  }

  /// The product, the gradient of its input and that of its weights, for `copies` matrices that
  /// share the rows.
  [[nodiscard]] Time matrix_time(Matmul matrix, double rows, double copies) const {
    const Bytes value = weight_size_of(matrix);
    matrix.weight_size = value * copies;
    const Matmul transposed{matrix.outputs, matrix.inputs, matrix.encoding, matrix.weight_size};
    const Time time = forwards(c_.selective_share) * matmul_cost(matrix, rows, device_).time +
                      matmul_cost(transposed, rows, device_).time;
    if (resolved_.frozen()) return time;
    const Matmul outer{rows / copies, matrix.outputs, matrix.encoding, value};
    const Bytes summed = copies * matrix.inputs * matrix.outputs * 2 * c_.gradient_bytes * byte;
    return time + matmul_cost(outer, copies * matrix.inputs, device_).time +
           c_.accumulation_exposure * summed / device_.hbm;
  }

  /// Narrowing a matmul's input, and the gradient of its output.
  [[nodiscard]] Time cast_time(const Matmul& matrix, double rows) const {
    if (encoding_of(matrix) == Encoding::bf16) return {};
    const double values = rows * (forwards(c_.selective_share) * matrix.inputs + matrix.outputs);
    return values * c_.cast_passes * byte / device_.hbm;
  }

  /// Context parallelism deals out early and late queries evenly, so each rank sees half the keys.
  [[nodiscard]] Time fused_attention(const AttentionShape& shape) const {
    const Sequences prompts{.count = 1.0 * layout_.micro_batch,
                            .queries = queries_,
                            .cached = (job_.seq_len - queries_) / 2};
    return (job_.task == Task::pretrain ? 1 : c_.packed_share) *
           prefill_attention_cost(shape, prompts, device_).time / attention_speed();
  }

  /// Every score is computed, masked ones too, and goes through HBM.
  [[nodiscard]] Time plain_attention(const AttentionShape& shape) const {
    const double scores = tokens_ * shape.heads * job_.seq_len;
    const MatrixUnit& unit = device_.unit(Encoding::bf16);
    return 2 * scores * shape.widths * flop / (unit.matmul.flops_share * unit.peak) +
           stream_cost(scores * c_.score_passes * byte, {}, device_).time;
  }

  const TrainingJob& job_;
  const ResolvedTrainingJob& resolved_;
  const TrainingLayout& layout_;
  const TrainingDevice& training_device_;
  const Device& device_;
  const TrainingConstants& c_;
  double queries_;  ///< Of each sequence, on this GPU.
  double tokens_;
  Recompute recompute_;

  Time matmuls_;
  Time attention_;
  Time streams_;
  Time tp_;
  Time cp_;
  Time ep_;
  Time routing_;
  Time tables_;
  double launches_ = 0;
  bool exchanges_ = false;
};

}  // namespace

Time exposed(Time transfer, double share, Time work) {
  const Time hideable = std::max(0.0, 1 - share) * transfer;
  return share * transfer + overlapped(hideable, work, transfer_unhidden) - work;
}

std::vector<Passes> time_passes(const ResolvedTrainingJob& resolved, const Layers& layers,
                                const TrainingLayout& layout,
                                const TrainingDevice& training_device) {
  std::vector<Passes> passes(layers.segments.size());
  for (std::size_t i = 0; i < passes.size(); ++i) {
    Tally tally(resolved, layout, training_device, i < layers.input());
    for (const Operator& op : layers.segments[i].operators) {
      if (runs_in_training(op)) std::visit([&](const auto& work) { tally.add(work, op); }, op.work);
    }
    passes[i].add(tally.finish(), i == layers.output() ? resolved.heads : 1);
  }
  return passes;
}

}  // namespace llmsim
