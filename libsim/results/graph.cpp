#include "results/graph.hpp"

#include <fmt/format.h>

#include "kernels/device.hpp"
#include "yaml/keywords.hpp"

namespace llmsim {
namespace {

constexpr auto token_names = std::to_array<std::string_view>(
    {"all", "decoding", "prompts", "prompt_keys", "sampled", "worker"});
constexpr auto part_names = std::to_array<std::string_view>({"residual", "mixer", "feed_forward"});

constexpr auto& names_of(Encoding /*any*/) { return encoding_names; }
constexpr auto& names_of(CollectiveKind /*any*/) { return collective_names; }
constexpr auto& names_of(GatherSource /*any*/) { return gather_source_names; }
constexpr auto& names_of(Tokens /*any*/) { return token_names; }
constexpr auto& names_of(Part /*any*/) { return part_names; }

/// A member in Python and back. Unlike a result's bytes, an amount is not rounded.
template <typename Value>
struct TwoWay {
  static Annotation annotate() {
    if constexpr (std::is_enum_v<Value>) return one_of(names_of(Value{}));
    return {std::same_as<Value, bool> ? "bool" : "float"};
  }
  static Datum out(Value value) {
    if constexpr (std::is_enum_v<Value>) {
      return {std::string(names_of(value).at(static_cast<std::size_t>(value)))};
    } else if constexpr (Amount<Value>) {
      return {value.base_units()};
    } else {
      return {value};
    }
  }
  static Value in(const Field& field) {
    if constexpr (std::is_enum_v<Value>) {
      return static_cast<Value>(field.choice(names_of(Value{})));
    } else if constexpr (std::same_as<Value, bool>) {
      return field.flag();
    } else {
      return Value(field.number(any_finite));
    }
  }
};

template <typename Value>
struct TwoWay<std::optional<Value>> : TwoWay<Value> {
  static Annotation annotate() { return or_absent(TwoWay<Value>::annotate()); }
  static Datum out(std::optional<Value> value) {
    return value ? TwoWay<Value>::out(*value) : Datum{};
  }
};

/// The row of a member that users also give, with its default. Its key is its name and its unit.
template <auto Member>
Columns<OwnerOf<Member>> given() {
  using Owner = OwnerOf<Member>;
  using Ways = TwoWay<HeldBy<Member>>;
  Column made{
      .annotate = Ways::annotate,
      .read =
          [](const void* owner, const Column& /*column*/) {
            return Ways::out(static_cast<const Owner*>(owner)->*Member);
          },
      .member = std::source_location::current().function_name(),
      .write = [](void* owner,
                  const Field& field) { static_cast<Owner*>(owner)->*Member = Ways::in(field); },
      .usual = Ways::out(Owner{}.*Member)};
  using Held = typename Present<HeldBy<Member>>::Type;
  made.key = member_name(made) + (std::same_as<Held, Bytes>   ? "_bytes"
                                  : std::same_as<Held, Flops> ? "_flops"
                                                              : "");
  return made;
}

template <auto First, auto... Others>
Columns<OwnerOf<First>> inputs() {
  return {given<First>(), given<Others>()...};
}

template <typename Struct>
Struct read_record(const YamlNode& keywords) {
  const Field fields(keywords, std::string(table<Struct>().name));
  Struct made;
  for (const Column& column : table<Struct>().columns) {
    if (const auto field = fields.find(column.key)) column.write(&made, *field);
  }
  return made;
}

}  // namespace

Table table_of(Of<Matmul> of) {
  return record(of, "Matmul",
                inputs<&Matmul::inputs, &Matmul::outputs, &Matmul::encoding, &Matmul::weight_size,
                       &Matmul::shared>());
}

Table table_of(Of<Elementwise> of) {
  return record(of, "Elementwise", inputs<&Elementwise::traffic, &Elementwise::kernels>());
}

Table table_of(Of<AttentionShape> of) {
  return record(of, "AttentionShape",
                inputs<&AttentionShape::heads, &AttentionShape::kv_heads, &AttentionShape::widths,
                       &AttentionShape::cache, &AttentionShape::window, &AttentionShape::top_k,
                       &AttentionShape::chunked, &AttentionShape::latent, &AttentionShape::density,
                       &AttentionShape::recent, &AttentionShape::shared>());
}

Table table_of(Of<Scan> of) {
  return record(of, "Scan", inputs<&Scan::state, &Scan::work, &Scan::kept>());
}

Table table_of(Of<RoutedExperts> of) {
  return record(
      of, "RoutedExperts",
      inputs<&RoutedExperts::hidden, &RoutedExperts::width, &RoutedExperts::matrices,
             &RoutedExperts::local, &RoutedExperts::ranks, &RoutedExperts::top_k,
             &RoutedExperts::spare_share, &RoutedExperts::dealt_evenly, &RoutedExperts::encoding,
             &RoutedExperts::weight_size, &RoutedExperts::dispatched>());
}

Table table_of(Of<TokenCollective> of) {
  return record(of, "TokenCollective",
                inputs<&TokenCollective::kind, &TokenCollective::per_token, &TokenCollective::ranks,
                       &TokenCollective::domains>());
}

Table table_of(Of<Exchange> of) {
  return record(of, "Exchange",
                inputs<&Exchange::ranks, &Exchange::domains, &Exchange::combine, &Exchange::copy,
                       &Exchange::expert_copies, &Exchange::rank_copies, &Exchange::domain_copies,
                       &Exchange::share>());
}

Table table_of(Of<Convolution> of) {
  return record(of, "Convolution",
                inputs<&Convolution::inputs, &Convolution::outputs, &Convolution::positions,
                       &Convolution::kernel, &Convolution::stride, &Convolution::groups,
                       &Convolution::encoding, &Convolution::weight_size>());
}

Table table_of(Of<GroupNorm> of) {
  return record(of, "GroupNorm", inputs<&GroupNorm::channels, &GroupNorm::positions>());
}

Table table_of(Of<FullAttention> of) {
  return record(of, "FullAttention",
                inputs<&FullAttention::heads, &FullAttention::head_dim, &FullAttention::queries,
                       &FullAttention::keys>());
}

Table table_of(Of<Gather> of) {
  return record(of, "Gather",
                inputs<&Gather::rows, &Gather::width, &Gather::value_size, &Gather::lookups,
                       &Gather::sums, &Gather::source, &Gather::ranks, &Gather::domains>());
}

Table table_of(Of<StepBatch> of) {
  return record(of, "StepBatch",
                inputs<&StepBatch::sequences, &StepBatch::context, &StepBatch::prompts,
                       &StepBatch::prompt_tokens>());
}

Table table_of(Of<Operator> of) {
  return record(
      of, "Operator",
      {fields<&Operator::name, &Operator::id, &Operator::work, &Operator::needs, &Operator::layer,
              &Operator::count, &Operator::vectors, &Operator::parameters>(),
       field<&Operator::weights>("weight_bytes"),
       inputs<&Operator::tokens, &Operator::part, &Operator::frozen>()});
}

Table table_of(Of<TimedOperator> of) {
  return record(
      of, "TimedOperator",
      {fields<&TimedOperator::name, &TimedOperator::id>(),
       fields<&TimedOperator::time, &TimedOperator::speed_of_light>("_ms", millisecond),
       fields<&TimedOperator::bound>(), field<&TimedOperator::wait>("wait_ms", millisecond),
       fields<&TimedOperator::critical>()});
}

Table table_of(Of<GraphTiming> of) {
  return record(of, "GraphTiming",
                {field<&GraphTiming::total>("total_ms", millisecond),
                 fields<&GraphTiming::operators, &GraphTiming::critical_path>()});
}

Work read_work(std::string_view kind, const YamlNode& keywords) {
  return [&]<typename... Kinds>(std::variant<Kinds...> work) {
    const bool known =
        ((table<Kinds>().name == kind && (work = read_record<Kinds>(keywords), true)) || ...);
    if (!known)
      throw InputError(
          fmt::format("work: give one of {}, and not a {}", annotation<Work>().text, kind));
    return work;
  }(Work{});
}

std::optional<Tokens> read_tokens(const YamlNode& keywords) {
  return choice_at<Tokens>(Field(keywords, ""), "tokens", token_names);
}

StepBatch read_batch(const YamlNode& keywords) { return read_record<StepBatch>(keywords); }

}  // namespace llmsim
