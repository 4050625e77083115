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

/// The row of a member that users also give, with its default.
template <auto Member>
Columns<OwnerOf<Member>> given(std::string key) {
  using Owner = OwnerOf<Member>;
  using Ways = TwoWay<HeldBy<Member>>;
  return Column{
      .key = std::move(key),
      .annotate = Ways::annotate,
      .read =
          [](const void* owner, const Column& /*column*/) {
            return Ways::out(static_cast<const Owner*>(owner)->*Member);
          },
      .member = std::source_location::current().function_name(),
      .write = [](void* owner,
                  const Field& field) { static_cast<Owner*>(owner)->*Member = Ways::in(field); },
      .usual = Ways::out(Owner{}.*Member)};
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
                {
                    given<&Matmul::inputs>("inputs"),
                    given<&Matmul::outputs>("outputs"),
                    given<&Matmul::encoding>("encoding"),
                    given<&Matmul::weight_size>("weight_size_bytes"),
                    given<&Matmul::shared>("shared"),
                });
}

Table table_of(Of<Elementwise> of) {
  return record(of, "Elementwise",
                {
                    given<&Elementwise::traffic>("traffic_bytes"),
                    given<&Elementwise::kernels>("kernels"),
                });
}

Table table_of(Of<AttentionShape> of) {
  return record(of, "AttentionShape",
                {
                    given<&AttentionShape::heads>("heads"),
                    given<&AttentionShape::kv_heads>("kv_heads"),
                    given<&AttentionShape::widths>("widths"),
                    given<&AttentionShape::cache>("cache_bytes"),
                    given<&AttentionShape::window>("window"),
                    given<&AttentionShape::top_k>("top_k"),
                    given<&AttentionShape::chunked>("chunked"),
                    given<&AttentionShape::latent>("latent"),
                    given<&AttentionShape::density>("density"),
                    given<&AttentionShape::recent>("recent"),
                    given<&AttentionShape::shared>("shared"),
                });
}

Table table_of(Of<Scan> of) {
  return record(of, "Scan",
                {
                    given<&Scan::state>("state_bytes"),
                    given<&Scan::work>("work_flops"),
                    given<&Scan::kept>("kept_bytes"),
                });
}

Table table_of(Of<RoutedExperts> of) {
  return record(of, "RoutedExperts",
                {
                    given<&RoutedExperts::hidden>("hidden"),
                    given<&RoutedExperts::width>("width"),
                    given<&RoutedExperts::matrices>("matrices"),
                    given<&RoutedExperts::local>("local"),
                    given<&RoutedExperts::ranks>("ranks"),
                    given<&RoutedExperts::top_k>("top_k"),
                    given<&RoutedExperts::spare_share>("spare_share"),
                    given<&RoutedExperts::dealt_evenly>("dealt_evenly"),
                    given<&RoutedExperts::encoding>("encoding"),
                    given<&RoutedExperts::weight_size>("weight_size_bytes"),
                });
}

Table table_of(Of<TokenCollective> of) {
  return record(of, "TokenCollective",
                {
                    given<&TokenCollective::kind>("kind"),
                    given<&TokenCollective::per_token>("per_token_bytes"),
                    given<&TokenCollective::ranks>("ranks"),
                    given<&TokenCollective::domains>("domains"),
                });
}

Table table_of(Of<Exchange> of) {
  return record(of, "Exchange",
                {
                    given<&Exchange::ranks>("ranks"),
                    given<&Exchange::domains>("domains"),
                    given<&Exchange::combine>("combine"),
                    given<&Exchange::copy>("copy_bytes"),
                    given<&Exchange::expert_copies>("expert_copies"),
                    given<&Exchange::rank_copies>("rank_copies"),
                    given<&Exchange::domain_copies>("domain_copies"),
                    given<&Exchange::share>("share"),
                });
}

Table table_of(Of<StepBatch> of) {
  return record(of, "StepBatch",
                {
                    given<&StepBatch::sequences>("sequences"),
                    given<&StepBatch::context>("context"),
                    given<&StepBatch::prompts>("prompts"),
                    given<&StepBatch::prompt_tokens>("prompt_tokens"),
                });
}

Table table_of(Of<Operator> of) {
  return record(of, "Operator",
                {
                    field<&Operator::name>("name"),
                    field<&Operator::id>("id"),
                    field<&Operator::work>("work"),
                    field<&Operator::needs>("needs"),
                    field<&Operator::layer>("layer"),
                    field<&Operator::count>("count"),
                    field<&Operator::vectors>("vectors"),
                    field<&Operator::parameters>("parameters"),
                    field<&Operator::weights>("weight_bytes"),
                    given<&Operator::tokens>("tokens"),
                    given<&Operator::part>("part"),
                });
}

Table table_of(Of<TimedOperator> of) {
  return record(of, "TimedOperator",
                {
                    field<&TimedOperator::name>("name"),
                    field<&TimedOperator::id>("id"),
                    field<&TimedOperator::time>("time_ms", millisecond),
                    field<&TimedOperator::speed_of_light>("speed_of_light_ms", millisecond),
                    field<&TimedOperator::bound>("bound"),
                    field<&TimedOperator::wait>("wait_ms", millisecond),
                    field<&TimedOperator::critical>("critical"),
                });
}

Table table_of(Of<GraphTiming> of) {
  return record(of, "GraphTiming",
                {
                    field<&GraphTiming::total>("total_ms", millisecond),
                    field<&GraphTiming::operators>("operators"),
                    field<&GraphTiming::critical_path>("critical_path"),
                });
}

Work read_work(std::string_view kind, const YamlNode& keywords) {
  return [&]<typename... Kinds>(std::variant<Kinds...> work) {
    if (!((table<Kinds>().name == kind && (work = read_record<Kinds>(keywords), true)) || ...))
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
