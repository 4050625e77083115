#pragma once

#include <optional>
#include <string_view>

#include "llmsim/graph.hpp"
#include "results/table.hpp"

namespace llmsim {

Table table_of(Of<Matmul> of);
Table table_of(Of<Elementwise> of);
Table table_of(Of<AttentionShape> of);
Table table_of(Of<Scan> of);
Table table_of(Of<RoutedExperts> of);
Table table_of(Of<TokenCollective> of);
Table table_of(Of<Exchange> of);
Table table_of(Of<Convolution> of);
Table table_of(Of<GroupNorm> of);
Table table_of(Of<FullAttention> of);
Table table_of(Of<Gather> of);
Table table_of(Of<Operator> of);
Table table_of(Of<StepBatch> of);
Table table_of(Of<GraphTiming> of);

// The way back, from the fields of a record as text. Each throws InputError.

[[nodiscard]] Work read_work(std::string_view kind, const YamlNode& keywords);
[[nodiscard]] std::optional<Tokens> read_tokens(const YamlNode& keywords);
[[nodiscard]] StepBatch read_batch(const YamlNode& keywords);

}  // namespace llmsim
