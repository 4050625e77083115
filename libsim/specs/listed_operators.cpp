#include "specs/listed_operators.hpp"

#include <cmath>

#include "base/names.hpp"
#include "base/text.hpp"
#include "yaml/keywords.hpp"

namespace llmsim {
namespace {

// Far above real use, and low enough that every product of sizes stays finite.
constexpr Range channel_count{1, 1 << 24};
constexpr Range position_count{1e-6, 1e12};  // A mean over samples need not be whole.
constexpr Range window_side{1, 1024};
constexpr std::size_t most_operators = 256;
constexpr Bytes listed_value = 2 * byte;

// As in a model file, the readers settle each value's type, and the checks hold the ranges.

double whole_at(const Field& map, std::string_view key) {
  return if_given(map, key, [](const Field& field) { return field.integer(); }).value_or(1);
}

double positions_at(const Field& map, std::string_view key, double usual) {
  return number_at(map, key, position_count).value_or(usual);
}

Convolution read_convolution(const Field& map, double positions) {
  // Matrices that share out the positions are the groups of one wider matrix.
  const double matrices = count_at(map, "matrices").value_or(1);
  return {.inputs = matrices * map["inputs"].integer(),
          .outputs = matrices * map["outputs"].integer(),
          .positions = positions_at(map, "positions", positions) / matrices,
          .kernel = whole_at(map, "kernel"),
          .stride = whole_at(map, "stride"),
          .groups = matrices * whole_at(map, "groups"),
          .encoding = choice_at<Encoding>(map, "encoding", encoding_names)};
}

Work read_shape(const std::string& kind, const Field& map, double positions) {
  if (kind == "matmul" || kind == "convolution") {
    map.expect_keys({"inputs", "outputs", "positions", "kernel", "stride", "groups", "matrices",
                     "bias", "encoding"});
    return read_convolution(map, positions);
  }
  if (kind == "group_norm") {
    map.expect_keys({"channels", "positions"});
    return GroupNorm{1.0 * map["channels"].integer(), positions_at(map, "positions", positions)};
  }
  if (kind == "attention") {
    map.expect_keys({"heads", "head_dim", "queries", "keys"});
    const double queries = positions_at(map, "queries", positions);
    return FullAttention{1.0 * map["heads"].integer(), 1.0 * map["head_dim"].integer(), queries,
                         positions_at(map, "keys", queries)};
  }
  if (kind == "elementwise") {
    map.expect_keys({"values", "positions", "kernels"});
    return Elementwise{map["values"].number(position_count) *
                           positions_at(map, "positions", positions) * listed_value,
                       whole_at(map, "kernels")};
  }
  map.expect_keys({"rows", "width", "value_size", "lookups", "sums", "source"});
  return Gather{.rows = map["rows"].large_number(any_finite),
                .width = 1.0 * map["width"].integer(),
                .value_size = amount_at<Bytes>(map, "value_size").value_or(listed_value),
                .lookups = positions_at(map, "lookups", positions),
                .sums = number_at(map, "sums", any_finite),
                .source = static_cast<GatherSource>(map["source"].choice(gather_source_names))};
}

ListedOperator read_operator(const Field& field, double positions, bool frozen) {
  const std::vector<std::string_view> kinds{"matmul",    "convolution", "group_norm",
                                            "attention", "elementwise", "gather"};
  std::vector<std::string_view> keys = kinds;
  keys.insert(keys.end(), {"name", "vectors", "frozen"});
  field.expect_keys(keys);
  const auto given = [&](std::string_view key) { return field.find(key).has_value(); };
  if (std::ranges::count_if(kinds, given) != 1)
    field.refuse(fmt::format("needs exactly one of {}", fmt::join(kinds, ", ")));
  const std::string kind(*std::ranges::find_if(kinds, given));
  ListedOperator op{.name = text_at(field, "name").value_or(kind),
                    .work = read_shape(kind, field[kind], positions),
                    .vectors = number_at(field, "vectors", any_finite).value_or(0),
                    .frozen = flag_at(field, "frozen").value_or(frozen)};
  if (flag_at(field[kind], "bias").value_or(false))
    op.vectors += std::get<Convolution>(op.work).outputs;
  return op;
}

/// The key under which a file has this work.
const char* kind_of(const Work& work) {
  if (const auto* matrix = std::get_if<Convolution>(&work))
    return matrix->kernel == 1 && matrix->stride == 1 ? "matmul" : "convolution";
  if (std::holds_alternative<GroupNorm>(work)) return "group_norm";
  if (std::holds_alternative<FullAttention>(work)) return "attention";
  return std::holds_alternative<Gather>(work) ? "gather" : "elementwise";
}

void put_sizes(YamlWriter& out, std::initializer_list<std::pair<const char*, double>> sizes) {
  for (const auto& [key, size] : sizes) out.put(key, fmt::to_string(size));
}

void write_shape(YamlWriter& out, const Work& work) {
  if (const auto* matrix = std::get_if<Convolution>(&work)) {
    put_sizes(out, {{"inputs", matrix->inputs},
                    {"outputs", matrix->outputs},
                    {"positions", matrix->positions}});
    if (matrix->kernel * matrix->stride * matrix->groups != 1)
      put_sizes(
          out,
          {{"kernel", matrix->kernel}, {"stride", matrix->stride}, {"groups", matrix->groups}});
    if (matrix->encoding)
      out.put("encoding", encoding_names.at(static_cast<std::size_t>(*matrix->encoding)));
  } else if (const auto* norm = std::get_if<GroupNorm>(&work)) {
    put_sizes(out, {{"channels", norm->channels}, {"positions", norm->positions}});
  } else if (const auto* full = std::get_if<FullAttention>(&work)) {
    put_sizes(out, {{"heads", full->heads},
                    {"head_dim", full->head_dim},
                    {"queries", full->queries},
                    {"keys", full->keys}});
  } else if (const auto* stream = std::get_if<Elementwise>(&work)) {
    put_sizes(out, {{"values", stream->traffic / listed_value}, {"kernels", stream->kernels}});
  } else if (const auto* table = std::get_if<Gather>(&work)) {
    put_sizes(out, {{"rows", table->rows}, {"width", table->width}, {"lookups", table->lookups}});
    if (table->sums) put_sizes(out, {{"sums", *table->sums}});
    out.put("value_size", fmt::format("{} B", table->value_size.in(byte)));
    out.put("source", gather_source_names.at(static_cast<std::size_t>(table->source)));
  }
}

/// Returns a bound on the values that it holds.
double check_listed(const Checker& op, const Work& work) {
  const Checker fields = op.at(kind_of(work));
  if (const auto* matrix = std::get_if<Convolution>(&work)) {
    check_shape(fields, *matrix);
    return matrix->inputs * matrix->outputs * matrix->kernel * matrix->kernel;
  }
  if (const auto* table = std::get_if<Gather>(&work)) {
    check_shape(fields, *table);
    return table->rows * table->width;
  }
  if (const auto* norm = std::get_if<GroupNorm>(&work)) {
    check_shape(fields, *norm);
  } else if (const auto* full = std::get_if<FullAttention>(&work)) {
    check_shape(fields, *full);
  } else if (const auto* stream = std::get_if<Elementwise>(&work)) {
    fields.within("values", stream->traffic / listed_value, position_count);
    fields.within("kernels", stream->kernels, {0, 1024});
  } else {
    op.refuse("work", "must be a Convolution, GroupNorm, FullAttention, Gather or Elementwise");
  }
  return 0;
}

}  // namespace

Block read_listed_block(const Field& field) {
  field.expect_keys({"count", "positions", "frozen", "operators"});
  Block block{.count = static_cast<int>(whole_at(field, "count"))};
  const double positions = positions_at(field, "positions", 1);
  const bool frozen = flag_at(field, "frozen").value_or(false);
  for (const Field& op : field["operators"].items())
    block.operators.push_back(read_operator(op, positions, frozen));
  if (block.operators.empty()) field["operators"].refuse("needs at least one operator");
  return block;
}

void write_operators(YamlWriter& out, const Block& block) {
  out.list("operators", [&] {
    for (const ListedOperator& op : block.operators) {
      out.row([&] {
        out.put("name", Quoted{op.name});
        out.row(kind_of(op.work), [&] { write_shape(out, op.work); });
        if (op.vectors > 0) put_sizes(out, {{"vectors", op.vectors}});
        if (op.frozen) out.put("frozen", true);
      });
    }
  });
}

void check_shape(const Checker& fields, const Convolution& work) {
  fields.within("inputs", work.inputs, channel_count);
  fields.within("outputs", work.outputs, channel_count);
  fields.within("positions", work.positions, position_count);
  fields.within("kernel", work.kernel, window_side);
  fields.within("stride", work.stride, window_side);
  fields.within("groups", work.groups, channel_count);
  if (std::fmod(work.inputs, work.groups) != 0 || std::fmod(work.outputs, work.groups) != 0) {
    fields.refuse("groups",
                  fmt::format("must divide the {} inputs and the {} outputs, and {} does not",
                              work.inputs, work.outputs, work.groups));
  }
}

void check_shape(const Checker& fields, const GroupNorm& work) {
  fields.within("channels", work.channels, channel_count);
  fields.within("positions", work.positions, position_count);
}

void check_shape(const Checker& fields, const FullAttention& work) {
  fields.within("heads", work.heads, channel_count);
  fields.within("head_dim", work.head_dim, channel_count);
  fields.within("queries", work.queries, {1, position_count.high});
  fields.within("keys", work.keys, {1, position_count.high});
}

void check_shape(const Checker& fields, const Gather& work) {
  fields.within("rows", work.rows, {1, 1e12});
  fields.within("width", work.width, channel_count);
  fields.within("value_size", work.value_size, {0.125, 16});
  fields.within("lookups", work.lookups, position_count);
  fields.within("sums", work.sums, {position_count.low, work.lookups});
  fields.within("source", static_cast<int>(work.source), {0, gather_source_names.size() - 1});
}

double check_operators(const Checker& fields, const Block& block) {
  if (block.operators.empty() || block.operators.size() > most_operators ||
      block.mixer.index() + block.feed_forward.index() > 0) {
    fields.refuse(
        "operators",
        fmt::format("every block of this model needs 1 to {}, and no mixer or feed-forward layer",
                    most_operators));
  }
  const Checker list = fields.at("operators");
  double held = 0;
  for (std::size_t i = 0; i < block.operators.size(); ++i) {
    const ListedOperator& op = block.operators[i];
    const std::string index = std::to_string(i);
    const Checker own = list.at(index);
    if (trimmed(op.name).empty() || op.name != one_line(op.name))
      own.refuse("name", "must be one line of text");
    own.within("vectors", op.vectors, {0, 1e12});
    held += op.vectors + check_listed(own, op.work);
  }
  return held;
}

}  // namespace llmsim
