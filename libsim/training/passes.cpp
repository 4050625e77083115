#include "training/passes.hpp"

#include <algorithm>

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

/// Sums up the operators of one segment.
class Tally {
 public:
  Tally(const Course& course, const TrainingLayout& layout, const Trainer& trainer, bool is_block)
      : job_(course.job),
        course_(course),
        layout_(layout),
        trainer_(trainer),
        device_(trainer.device),
        c_(trainer.constants),
        queries_(1.0 * job_.seq_len / layout.cp),
        tokens_(layout.micro_batch * queries_),
        recompute_(is_block ? layout.recompute : Recompute::none) {}

  void add(const Matmul& matmul, const Operator& op) {
    matmuls_ += matrix_time(matmul, tokens_, 1);
    launches_ += forwards(c_.selective_share) + (course_.frozen() ? 1 : 2);
    if (adapter_parameters(op, course_) == 0) return;
    const Elementwise adapter{.traffic = (matmul.inputs + matmul.outputs) * activation_size,
                              .kernels = adapter_kernels};
    stream(adapter, tokens_, forwards(1) + 2);
  }

  void add(const Elementwise& kernel, const Operator& op) {
    // Sequence parallelism splits what works on whole hidden states, and the loss is always split.
    const bool split =
        op.tokens == Tokens::sampled || (op.part == Part::residual && job_.sequence_parallel);
    stream(kernel, split ? tokens_ / layout_.tp : tokens_, forwards(1) + elementwise_backward);
  }

  void add(const AttentionShape& shape, const Operator& /*op*/) {
    const double passes = forwards(job_.flash_attention ? 0 : 1);
    attention_ += job_.flash_attention ? (passes + c_.attention_backward) * fused_attention(shape)
                                       : (passes + 2) * plain_attention(shape);
    launches_ += (passes + 1) * layout_.cp;

    // Keys and values go round once forward. Backward they go round again, with their gradients.
    const Collective ring{.kind = CollectiveKind::all_gather,
                          .group = place(layout_.cp, device_.scale_up.domain, layout_.tp)};
    const double seen = std::min<double>(job_.seq_len, layout_.cp * shape.window);
    const Bytes size = layout_.micro_batch * seen * shape.kv_heads * shape.widths * activation_size;
    cp_ += (passes + 2) * collective_cost(ring, size, device_).time;
  }

  void add(const Scan& scan, const Operator& /*op*/) {
    const Sequences prompts{.count = 1.0 * layout_.micro_batch, .queries = queries_};
    attention_ += (forwards(0) + c_.attention_backward) * scan_cost(scan, {}, prompts, device_).time;
    launches_ += forwards(0) + 1;
  }

  void add(RoutedExperts experts, const Operator& /*op*/) {
    experts.dealt_evenly = job_.routing != Routing::learned;
    const double group_tokens = tokens_ * expert_group(job_.model, layout_) / layout_.tp;
    const double rows = expert_load(experts, group_tokens, c_.expert_skew).rows;
    const auto grouped = [&](double inputs, double outputs) {
      return matrix_time({inputs, outputs, experts.encoding, experts.weight_size}, rows,
                         experts.local) /
             c_.expert_speed;
    };
    matmuls_ += grouped(experts.hidden, (experts.matrices - 1) * experts.width) +
                grouped(experts.width, experts.hidden);
    stream({.traffic = experts.matrices * experts.width * activation_size}, rows,
           forwards(1) + elementwise_backward);
    const Bytes permuted = rows * experts.hidden * c_.expert_row_passes * byte;
    streams_ += (forwards(0) + 1) * stream_cost(permuted, {}, device_).time;
    routing_ += c_.expert_host_time * (job_.routing == Routing::capped ? c_.capped_host_share : 1) *
                (forwards(0) + 2) / 3;
  }

  void add(const TokenCollective& sum, const Operator& /*op*/) {
    // Tokens come back from their experts already summed and split by sequence.
    if (exchanges_ && !shares_experts()) return;
    const auto time = [&](CollectiveKind kind, double share) {
      return collective_cost({kind, sum.collective.group}, share * tokens_ * sum.per_token, device_)
          .time;
    };
    if (!job_.sequence_parallel) {
      tp_ += (forwards(0) + 1) * time(CollectiveKind::all_reduce, 1);
      return;
    }
    // Each pass gathers narrowed inputs and scatters sums. Weight gradients gather once more.
    const double narrowed = value_size({.encoding = course_.precision}) / activation_size;
    const Time gather = time(CollectiveKind::all_gather, narrowed);
    tp_ += (forwards(0) + 1) * (gather + time(CollectiveKind::reduce_scatter, 1)) +
           (course_.frozen() ? Time{} : gather);
  }

  void add(TokenExchange sent, const Operator& /*op*/) {
    exchanges_ = true;
    sent.exchange.copy = job_.model.hidden * activation_size;
    const bool remote = sent.exchange.group.domains > 1;
    const ExchangeKind kind = remote ? ExchangeKind::throughput : ExchangeKind::direct;
    ep_ += (forwards(0) + 1) * (remote ? c_.remote_slowdown : c_.exchange_slowdown) *
           exchange_cost(sent.exchange, kind, tokens_ * sent.share, device_).time;
  }

  [[nodiscard]] Passes finish() const {
    // Frameworks overlap tensor parallelism through shared memory, so only inside a domain.
    const double tp_share = layout_.tp > device_.scale_up.domain ? 1
                            : job_.sequence_parallel             ? c_.tp_exposure
                                                                 : c_.all_reduce_exposure;
    Passes passes{.compute = matmuls_ + attention_ + streams_,
                  .tp = exposed(tp_, tp_share, matmuls_),
                  .cp = exposed(cp_, c_.cp_exposure, attention_),
                  .ep = ep_};
    const Time busy = passes.total();
    passes.host = overlapped(busy, launches_ * c_.launch_time + routing_, host_unhidden) - busy;
    return passes;
  }

 private:
  /// How often an operator runs forward, if selective recomputation repeats this share of it.
  [[nodiscard]] double forwards(double selective) const {
    return recompute_ == Recompute::full ? 2 : recompute_ == Recompute::selective ? 1 + selective : 1;
  }

  [[nodiscard]] bool shares_experts() const {
    return std::ranges::any_of(job_.model.blocks, [](const Block& block) {
      const auto* experts = std::get_if<Experts>(&block.feed_forward);
      return experts != nullptr && experts->shared_width > 0;
    });
  }

  void stream(Elementwise kernel, double tokens, double passes) {
    kernel.traffic *= c_.elementwise_passes;
    streams_ += passes * elementwise_cost(kernel, tokens, device_).time;
    launches_ += passes * kernel.kernels;
  }

  /// The product, the gradient of its input and that of its weights, for `copies` matrices that
  /// share the rows.
  [[nodiscard]] Time matrix_time(Matmul matrix, double rows, double copies) const {
    const Bytes value = matrix.weight_size;
    matrix.weight_size *= copies;
    const Matmul transposed{matrix.outputs, matrix.inputs, matrix.encoding, matrix.weight_size};
    const double passes = forwards(c_.selective_share);
    Time time = passes * matmul_cost(matrix, rows, device_).time +
                matmul_cost(transposed, rows, device_).time;

    Bytes traffic;
    if (matrix.encoding != Encoding::bf16)
      traffic += rows * (passes * matrix.inputs + matrix.outputs) * c_.cast_passes * byte;
    if (!course_.frozen()) {
      const Matmul outer{rows / copies, matrix.outputs, matrix.encoding, value};
      time += matmul_cost(outer, copies * matrix.inputs, device_).time;
      traffic += copies * matrix.inputs * matrix.outputs * 2 * c_.gradient_bytes *
                 c_.accumulation_exposure * byte;
    }
    return time + traffic / device_.hbm;
  }

  /// Context parallelism deals out early and late queries evenly, so each rank sees half the keys.
  [[nodiscard]] Time fused_attention(const AttentionShape& shape) const {
    const Sequences prompts{.count = 1.0 * layout_.micro_batch,
                            .queries = queries_,
                            .cached = (job_.seq_len - queries_) / 2};
    const double speed = trainer_.attention_speed * (job_.fp8_attention ? c_.fp8_attention_speed : 1);
    return prefill_attention_cost(shape, prompts, device_).time / speed;
  }

  /// Every score is computed, masked ones too, and goes through HBM.
  [[nodiscard]] Time plain_attention(const AttentionShape& shape) const {
    const double scores = tokens_ * shape.heads * job_.seq_len;
    const MatrixUnit& unit = device_.unit(Encoding::bf16);
    return 2 * scores * shape.widths * flop / (unit.matmul.flops_share * unit.peak) +
           stream_cost(scores * c_.score_passes * byte, {}, device_).time;
  }

  const TrainingJob& job_;
  const Course& course_;
  const TrainingLayout& layout_;
  const Trainer& trainer_;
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
  double launches_ = 0;
  bool exchanges_ = false;
};

}  // namespace

Time exposed(Time transfer, double share, Time work) {
  const Time hideable = std::max(0.0, 1 - share) * transfer;
  return share * transfer + overlapped(hideable, work, transfer_unhidden) - work;
}

std::vector<Passes> time_passes(const Course& course, const Layers& layers,
                                const TrainingLayout& layout, const Trainer& trainer) {
  std::vector<Passes> passes(layers.segments.size());
  for (std::size_t i = 0; i < passes.size(); ++i) {
    Tally tally(course, layout, trainer, i < layers.input());
    for (const Operator& op : layers.segments[i].operators) {
      if (runs_in_training(op)) std::visit([&](const auto& work) { tally.add(work, op); }, op.work);
    }
    passes[i].add(tally.finish(), i == layers.output() ? course.heads : 1);
  }
  return passes;
}

}  // namespace llmsim
