#include "options/serving_rows.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "llmsim/error.hpp"

namespace llmsim {
namespace {

constexpr Range from_zero{0, largest_count};
constexpr Range a_share{0, 1};
constexpr Range a_spread{0, 10};
constexpr Range a_degree{1, 1 << 20};

Row<PrecisionChoice> format_row(const char* key, std::optional<Format> PrecisionChoice::* member,
                                const char* help) {
  return option(key, member, {.metavar = "FORMAT", .help = help, .cause = Cause::precision},
                [](const Field& field, const Option&) {
                  const std::string name = field.text();
                  try {
                    return parse_format(name);
                  } catch (const InputError& error) {
                    field.refuse(error.what());
                  }
                });
}

Rows<Workload> workload_rows() {
  constexpr Cause cause = Cause::workload;
  return {
      option("isl", &Workload::isl,
             {.metavar = "TOKENS",
              .help = "mean input length; 8k is 8,192",
              .cause = cause,
              .required = true}),
      option("osl", &Workload::osl,
             {.metavar = "TOKENS", .help = "mean output length", .cause = cause, .required = true}),
      option("prefix_hit_rate", &Workload::prefix_hit_rate,
             {.metavar = "SHARE",
              .help = "of input tokens already cached; for conversations it is else worked out",
              .cause = cause,
              .range = a_share,
              .number = &Field::share}),
      option("isl_cv", &Workload::isl_cv,
             {.metavar = "CV",
              .help = "the deviation of input lengths over their mean",
              .cause = cause,
              .range = a_spread,
              .number = &Field::share}),
      option("osl_cv", &Workload::osl_cv,
             {.metavar = "CV",
              .help = "the same for outputs; near 0, users who start together stay in step",
              .cause = cause,
              .range = a_spread,
              .number = &Field::share,
              .usual = "out of step"}),
      option("staggered", &Workload::staggered,
             {.help = "the users of a closed loop start at different times", .cause = cause}),
  };
}

/// As in `1024x768`, or the side of a square.
ImageSize read_image_size(const Field& field, const Option& /*facts*/) {
  constexpr std::string_view times = "\u00d7";  // As a viewer of images shows a size.
  std::string text = lower_case(field.text());
  if (const std::size_t sign = text.find(times); sign != std::string::npos)
    text.replace(sign, times.size(), "x");
  const std::size_t split = text.find('x');
  const auto side = [&](std::string_view part) {
    YamlNode node = field.node();
    node.text = trimmed(part);
    try {
      return Field(node, "").integer(1, 1 << 16);
    } catch (const InputError&) {
      field.refuse("must be pixels from 1 to 65536, as in 1024 or 1024x768, not " +
                   in_quotes(field.text()));
    }
  };
  const std::string_view whole = text;
  return {side(whole.substr(0, split)),
          side(whole.substr(split == std::string::npos ? 0 : split + 1))};
}

Rows<Workload> turn_rows() {
  constexpr Cause cause = Cause::workload;
  return {
      option("turns", &Workload::turns,
             {.help = "requests in a conversation, which each resend all before them",
              .cause = cause,
              .range = {1, 1e6}}),
      option("turn_isl", &Workload::turn_isl,
             {.metavar = "TOKENS",
              .help = "added by each turn after the first, which has --isl",
              .cause = cause,
              .range = {1, 1 << 26},
              .usual = "--isl"}),
      option("think_time", &Workload::think_time,
             {.help = "a user's mean pause between requests, as in 10s",
              .cause = cause,
              .range = {0, year.base_units()},
              .type = "str | float"}),
      option("images", &Workload::images,
             {.help = "in each turn, beside its text", .cause = cause, .range = {0, 1 << 16}}),
      option("image_size", &Workload::image_size,
             {.metavar = "WxH",
              .help = "in pixels",
              .cause = cause,
              .type = "str | int",
              .usual = "1024x1024"},
             read_image_size),
  };
}

Rows<EngineChoice> engine_rows() {
  return {option("engine", &EngineChoice::name,
                 {.metavar = "ENGINE",
                  .help = "a catalogue name or a path",
                  .cause = Cause::software,
                  .type = "PathLike",
                  .usual = "the system's"}),
          as_of_row()};
}

Rows<Speculation> speculation_rows() {
  constexpr Cause cause = Cause::software;
  return {
      option("draft_tokens", &Speculation::draft_tokens,
             {.help = "tokens drafted for each step", .cause = cause, .range = from_zero}),
      option("acceptance_rate", &Speculation::acceptance_rate,
             {.metavar = "SHARE",
              .help = "the chance that a drafted token is kept",
              .cause = cause,
              .range = a_share,
              .number = &Field::share}),
      option("accepted_tokens", &Speculation::accepted_tokens,
             {.metavar = "MEAN", .help = "or else the tokens that a step emits", .cause = cause}),
      {{.key = "draft_model",
        .metavar = "MODEL",
        .help = "a separate drafter",
        .type = "PathLike",
        .usual = "one more layer, MTP"}},
  };
}

Row<Job> price_row(const char* key, const char* help) {
  return {{.key = key, .metavar = "USD", .help = help, .type = "Number"}};
}

/// `Pool` is a Layout, or the LayoutPins that a search must keep.
template <typename Pool>
Rows<Pool> pool_rows(bool prefill) {
  Rows<Pool> rows{
      option("tp", &Pool::tp, {.help = "GPUs that split attention and dense layers"}),
      option("pp", &Pool::pp, {.help = "pipeline stages"}),
      option("ep", &Pool::ep, {.help = "groups of experts; divides tp x attention-dp"}),
      option("attention_dp", &Pool::attention_dp,
             {.help = "copies of attention that share one set of experts"}),
      option("dp", &Pool::dp, {.help = "workers, each of tp x attention-dp x pp GPUs"}),
      option("redundant_experts", &Pool::redundant_experts,
             {.help = "spare copies of popular experts", .range = from_zero}),
      option("overlap", &Pool::overlap,
             {.help = "hide expert traffic behind a second micro-batch"}),
  };
  if (!prefill) {
    rows.push_back(option(
        "decode_cp", &Pool::decode_cp,
        {.help = "of the tp GPUs, those that split a KV cache by position", .range = a_degree}));
    rows.push_back(option(
        "prefill_cp", &Pool::prefill_cp,
        {.help = "slices of a prompt; multiplies the GPUs of its readers", .range = a_degree}));
  }
  for (Row<Pool>& row : rows) {
    row.cause = Cause::layout_freedom;
    if (!prefill) continue;
    row.help = "as --" + row.key;
    std::ranges::replace(row.help, '_', '-');
    row.key = "prefill_" + row.key;
    row.usual.clear();
  }
  return group(prefill ? prefill_heading : layout_heading, rows);
}

/// `Whole` is a Deployment or a Search.
template <typename Whole>
Rows<Whole> batch_rows() {
  constexpr Cause cause = Cause::layout_freedom;
  return group<Whole>(layout_heading,
                      {
                          option("concurrency", &Whole::concurrency,
                                 {.help = "users over the whole deployment", .cause = cause}),
                          option("prefill_chunk", &Whole::prefill_chunk,
                                 {.metavar = "TOKENS",
                                  .help = "the most prompt tokens that a rank takes in a step",
                                  .cause = cause}),
                      });
}

Option prefill_system_option() {
  return {.key = "prefill_system",
          .metavar = "SYSTEM",
          .help = "its system",
          .cause = Cause::layout_freedom,
          .type = "PathLike",
          .usual = "the decode pool's",
          .heading = std::string(prefill_heading)};
}

std::optional<Mode> read_modes(const Field& field, const Option& /*facts*/) {
  const std::size_t index =
      field.choice(std::to_array<std::string_view>({mode_names[0], mode_names[1], "both"}));
  return index < mode_names.size() ? std::optional(static_cast<Mode>(index)) : std::nullopt;
}

}  // namespace

Option model_option() {
  return {.key = "model",
          .metavar = "MODEL",
          .help = "a catalogue name, a YAML file, a config.json or a Hub id",
          .required = true,
          .type = "PathLike",
          .heading = std::string(question_heading)};
}

Option threads_option() {
  return {.key = "threads",
          .metavar = "N",
          .help = "to work with; the answer does not depend on them",
          .stored = false,
          .type = "Count",
          .usual = "every core",
          .heading = "output"};
}

Row<EngineChoice> as_of_row() {
  return option("as_of", &EngineChoice::as_of,
                {.metavar = "YYYY-MM",
                 .help = "the software's date",
                 .cause = Cause::software,
                 .usual = "the latest"});
}

const Rows<System>& system_rows() {
  static const Rows<System> rows{{{.key = "system",
                                   .metavar = "SYSTEM",
                                   .help = "a catalogue name or a path",
                                   .required = true,
                                   .type = "PathLike",
                                   .heading = std::string(question_heading)}},
                                 {{.key = "owner",
                                   .metavar = "OWNER",
                                   .help = "whose costs apply: a catalogue name or a path",
                                   .type = "PathLike",
                                   .usual = "hyperscaler",
                                   .heading = "money"}}};
  return rows;
}

const Rows<System>& tier_rows() {
  const auto tier = [](const char* key, const char* help) {
    return Row<System>{{.key = key,
                        .metavar = "SIZE",
                        .help = help,
                        .type = "str | float",
                        .usual = "the system's",
                        .heading = std::string(conversation_heading)}};
  };
  static const Rows<System> rows{
      tier("host_cache", "host memory for cached prompts, for each GPU, as in 200GB"),
      tier("ssd_cache", "the same on SSD")};
  return rows;
}

const Rows<PrecisionChoice>& precision_rows() {
  static const auto rows = group<PrecisionChoice>(
      "precision (default: the checkpoint's)",
      {format_row("weights", &PrecisionChoice::weights,
                  "of the matrices that are usually quantised: bf16, fp16, fp8, fp8-block, mxfp8, "
                  "int8, fp6, nvfp4, mxfp4, int4, int4-g32"),
       format_row("dense_weights", &PrecisionChoice::dense_weights,
                  "of attention, dense MLPs and shared experts"),
       format_row("expert_weights", &PrecisionChoice::expert_weights, "of routed experts"),
       format_row("kv_cache", &PrecisionChoice::kv_cache, "of the KV cache"),
       option("math", &PrecisionChoice::math,
              {.metavar = "TYPE",
               .help = "the narrowest arithmetic: bf16, int8, fp8, fp6, fp4",
               .cause = Cause::precision})});
  return rows;
}

const Rows<Job>& job_rows() {
  static const Rows<Job> rows =
      Rows<Job>{{model_option()}} +
      group(question_heading, under(&Job::workload, workload_rows())) +
      group(conversation_heading, under(&Job::workload, turn_rows())) +
      under(&Job::precision, precision_rows()) +
      group("engine and speculation",
            under(&Job::engine, engine_rows()) + under(&Job::speculation, speculation_rows())) +
      group<Job>("money",
                 {price_row("input_price", "an API's price for a million input tokens"),
                  price_row("output_price", "for a million output tokens"),
                  price_row("cached_price", "for a million cached input tokens, if it differs")});
  return rows;
}

const Rows<Search>& search_rows() {
  constexpr Cause cause = Cause::limits;
  static const Rows<Search> rows =
      group<Search>(question_heading,
                    {option("gpus", &Search::gpus,
                            {.help = "the most that a deployment may use", .cause = cause}),
                     option("max_ttft", &Search::max_ttft,
                            {.help = "limit on mean TTFT, as in 5s, or none",
                             .cause = cause,
                             .type = "str | float",
                             .usual = usual_text(usual_max_ttft)},
                            [](const Field& field, const Option&) { return read_max_ttft(field); }),
                     option("min_tok_s_per_user", &Search::min_tok_s_per_user,
                            {.metavar = "RATE",
                             .help = "limit on interactivity",
                             .cause = cause,
                             .range = from_zero}),
                     option("mode", &Search::mode,
                            {.metavar = "MODE",
                             .help = "aggregated, disaggregated or both",
                             .cause = Cause::layout_freedom,
                             .usual = "both"},
                            read_modes),
                     option("layouts", &Search::layouts,
                            {.metavar = "WHICH",
                             .help = "runnable, or any, which includes what the engine cannot run",
                             .cause = Cause::layout_freedom})}) +
      under(&Search::layout, pool_rows<LayoutPins>(false)) + batch_rows<Search>() +
      Rows<Search>{{prefill_system_option()}} +
      under(&Search::prefill_layout, pool_rows<LayoutPins>(true)) +
      Rows<Search>{option("threads", &Search::threads, threads_option())};
  return rows;
}

const Rows<Layout>& layout_rows(bool prefill) {
  static const std::array rows{pool_rows<Layout>(false), pool_rows<Layout>(true)};
  return rows.at(prefill ? 1 : 0);
}

const Rows<Deployment>& deployment_rows() {
  static const Rows<Deployment> rows =
      under(&Deployment::layout, layout_rows(false)) + batch_rows<Deployment>() +
      Rows<Deployment>{
          option("requests_per_s", &Deployment::requests_per_s,
                 {.metavar = "RATE",
                  .help = "random arrivals, instead of --concurrency",
                  .range = any_finite,
                  .heading = std::string(layout_heading)}),
          {{.key = "mode",
            .metavar = "MODE",
            .help = "aggregated, or disaggregated, which any flag of this pool implies",
            .type = "str",
            .heading = std::string(prefill_heading)}},
          {prefill_system_option()}};
  return rows;
}

const Rows<Need>& need_rows() {
  static const Rows<Need> rows =
      group<Need>(
          "need (a load, or else a budget, a power cap or both)",
          {option(
               "requests_per_s", &Need::requests_per_s,
               {.metavar = "RATE", .help = "the load, which arrives at random", .type = "Number"},
               [](const Field& field, const Option&) {
                 return std::vector{field.number(any_finite)};
               }),
           {{.key = "profile",
             .metavar = "FILE",
             .help = "or a table of load by hour; in Python, also a list of rates",
             .type = "PathLike | Iterable[Number]"}},
           option("headroom", &Need::headroom,
                  {.metavar = "SHARE",
                   .help = "meet the limits this far above the peak",
                   .range = a_share,
                   .number = &Field::share}),
           option(
               "budget", &Need::budget,
               {.metavar = "USD", .help = "dollars a month, as in 250k or 1.5M", .type = "Number"},
               [](const Field& field, const Option&) {
                 return field.large_number(any_finite) * dollar / month;
               }),
           option("power_cap", &Need::power_cap,
                  {.metavar = "POWER",
                   .help = "on the facility's rated power, as in 500kW",
                   .range = any_finite})}) +
      under(&Need::p99,
            group<RequestLimits>(
                question_heading,
                {option("p99_ttft", &RequestLimits::ttft,
                        {.help = "limit on the 99th percentile", .range = any_finite}),
                 option("p99_tpot", &RequestLimits::tpot,
                        {.help = "the same for TPOT, as in 50ms", .range = any_finite})}));
  return rows;
}

const Rows<Traffic>& traffic_rows() {
  static const auto rows = group<Traffic>(
      "made-up traffic, without a trace",
      {option("requests", &Traffic::requests, {.help = "how many"}),
       option(
           "burstiness", &Traffic::burstiness,
           {.metavar = "CV", .help = "the gaps' deviation over their mean", .range = any_finite}),
       option("length_spread", &Traffic::length_spread,
              {.metavar = "SHARE",
               .help = "lengths vary evenly by up to this",
               .range = a_share,
               .number = &Field::share}),
       option("seed", &Traffic::seed,
              {.help = "the same seed gives the same traffic", .range = from_zero})});
  return rows;
}

Time read_max_ttft(const Field& field) {
  constexpr auto unlimited = std::to_array<std::string_view>({"none", "inf", ".inf", "infinity"});
  if (std::ranges::count(unlimited, lower_case(trimmed(field.text()))) > 0) return no_max_ttft;
  try {
    return field.quantity<Time>({microsecond.base_units(), year.base_units()});
  } catch (const InputError& error) {
    throw InputError(std::string(error.what()) + "; or none, for no limit");
  }
}

}  // namespace llmsim
