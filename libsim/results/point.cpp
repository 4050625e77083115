#include "options/serving_rows.hpp"

#include "results/answers.hpp"

namespace llmsim {
namespace {

/// Adds a pool's options that are not at their defaults, and a prefill pool's degrees.
void add_choices(Entries<Datum>& choices, const Layout& layout, bool prefill) {
  constexpr std::size_t degrees = 5;
  const Rows<Layout>& rows = layout_rows(prefill);
  for (std::size_t i = prefill ? 0 : degrees; i < rows.size(); ++i) {
    const std::optional<int> value = rows[i].count(layout);
    if (i >= degrees && value == rows[i].count({})) continue;
    choices.emplace_back(rows[i].key, rows[i].type == "Count" ? datum(value) : datum(value != 0));
  }
}

Entries<Datum> choices_of(const Point& point) {
  Entries<Datum> choices{{"prefill_chunk", datum(point.prefill_chunk)}};
  add_choices(choices, point.layout, false);
  if (point.prefill_layout) add_choices(choices, *point.prefill_layout, true);
  if (point.prefill_system) choices.emplace_back("prefill_system", datum(*point.prefill_system));
  return choices;
}

Columns<TokenEconomics> economics_columns() {
  return {
      field<&TokenEconomics::split_per_m_input_tokens>("split_usd_per_m_input_tokens", dollar),
      field<&TokenEconomics::split_per_m_output_tokens>("split_usd_per_m_output_tokens", dollar),
      field<&TokenEconomics::output_tokens_per_dollar>("output_tokens_per_usd"),
      field<&TokenEconomics::energy_per_output_token>("joules_per_output_token", joule),
      field<&TokenEconomics::output_tok_s_per_mw>("output_tok_s_per_mw"),
      field<&TokenEconomics::kg_co2_per_m_output_tokens>("kg_co2_per_m_output_tokens"),
      inside<&TokenEconomics::profit>(
          {field<&Profit::revenue>(
               "revenue_usd_per_gpu_hour",
               {dollar / hour, "With cost and profit, None without API prices."}),
           field<&Profit::cost>("cost_usd_per_gpu_hour", dollar / hour),
           field<&Profit::profit>("profit_usd_per_gpu_hour", dollar / hour),
           field<&Profit::payback>("payback_days", day)}),
      field<&TokenEconomics::price_estimated>("price_estimated")};
}

}  // namespace

Table table_of(Of<Point> of) {
  return record(
      of, "Point",
      {
          field<&Point::system>("system"),
          field<&Point::mode>("mode"),
          field<&Point::gpus>("gpus"),
          inside<&Point::layout>(
              {field<&Layout::tp>("tp"), field<&Layout::pp>("pp"), field<&Layout::ep>("ep"),
               field<&Layout::attention_dp>("attention_dp"), field<&Layout::dp>("dp")}),
          field<&Point::concurrency>("concurrency", "Users over the whole deployment."),
          field<&Point::tok_s_per_user>("tok_s_per_user",
                                        "The inverse of TPOT. None when `osl` is 1."),
          field<&Point::output_tok_s_per_gpu>("output_tok_s_per_gpu"),
          field<&Point::ttft>("ttft_ms", millisecond),
          field<&Point::tpot>("tpot_ms", millisecond),
          field<&Point::cost_per_m_output_tokens>("usd_per_m_output_tokens", dollar),
          field<&Point::burst_ttft>("burst_ttft_ms", millisecond),
          field<&Point::requests_per_s>("requests_per_s"),
          field<&Point::decode_batch>("decode_batch"),
          field<&Point::queued_users>("queued_users"),
          inside<&Point::economics>(economics_columns()),
          derived<Point>(
              "choices", [](const Point& point) { return choices_of(point); },
              "The further keywords that `estimate` needs to reproduce the point."),
          inside<&Point::uncertainty>(
              {ends<&Uncertainty::tok_s_per_user>("tok_s_per_user"),
               ends<&Uncertainty::output_tok_s_per_gpu>("output_tok_s_per_gpu"),
               ends<&Uncertainty::ttft>("ttft_ms", millisecond),
               ends<&Uncertainty::tpot>("tpot_ms", millisecond),
               ends<&Uncertainty::cost_per_m_output_tokens>("usd_per_m_output_tokens", dollar)}),
          derived<Point>(
              "caveats",
              [](const Point& it) { return it.uncertainty.value_or(Uncertainty{}).reasons; },
              "Why the intervals are wider than for a measured case."),
          field<&Point::projected>("projected"),
      });
}

Table table_of(Of<FrontierAnswer> of) {
  return record(
      of, "Frontier",
      {
          inside<&FrontierAnswer::subject>(subject_columns()),
          inside<&FrontierAnswer::terms>(field<&Terms::min_tok_s_per_user>("min_tok_s_per_user")),
          field<&FrontierAnswer::per>("per"),
          inside<&FrontierAnswer::found>({field<&Frontier::points>("points"),
                                          field<&Frontier::infeasible>("infeasible"),
                                          field<&Frontier::assumptions>("assumptions"),
                                          field<&Frontier::evaluated>("evaluated"),
                                          field<&Frontier::search_time>("search_s", second)}),
          inside<&FrontierAnswer::terms>({field<&Terms::max_ttft>("max_ttft_ms", millisecond),
                                          field<&Terms::owner>("owner"),
                                          field<&Terms::flips>("owner_flips")}),
          field<&FrontierAnswer::verdict>("verdict_tok_s_per_user"),
      });
}

}  // namespace llmsim
