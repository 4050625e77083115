#include "yaml/writer.hpp"

#include <yaml-cpp/emitter.h>

#include "base/text.hpp"

namespace llmsim {

YamlWriter::YamlWriter() : emitter_(std::make_unique<YAML::Emitter>()) {
  emitter_->SetNullFormat(YAML::LowerNull);
}

YamlWriter::~YamlWriter() = default;

void YamlWriter::add(std::string_view text) {
  // The emitter would leave some others bare, such as `...`, a last `:` and a no-break space.
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyz0123456789._-+/ ";
  if (lower_case(text).find_first_not_of(plain) != std::string::npos || text.starts_with("...") ||
      text.starts_with('-'))
    return add(Quoted{text});
  *emitter_ << std::string(text);
}

void YamlWriter::add(Quoted text) { *emitter_ << YAML::DoubleQuoted << valid_utf8(text.text); }

void YamlWriter::add(std::nullopt_t /*null*/) { *emitter_ << YAML::Null; }

std::string YamlWriter::text() const { return emitter_->c_str(); }

void YamlWriter::group(std::optional<std::string_view> key, bool is_map, bool on_one_line,
                       const Body& body) {
  if (key) add(*key);
  if (on_one_line) *emitter_ << YAML::Flow;
  *emitter_ << (is_map ? YAML::BeginMap : YAML::BeginSeq);
  body();
  *emitter_ << (is_map ? YAML::EndMap : YAML::EndSeq);
}

std::string yaml_file(const std::function<void(YamlWriter&)>& body) {
  YamlWriter out;
  out.map([&] {
    out.put("version", 1);
    body(out);
  });
  return out.text() + "\n";
}

}  // namespace llmsim
