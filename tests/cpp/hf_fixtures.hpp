#pragma once

#include <string>

#include "llmsim/model.hpp"
#include "specs_scratch.hpp"

namespace llmsim::test {

/// The model of a config with these keys, and with an hf_quant_config.json if `beside` has any.
inline Model from_keys(const std::string& keys, const std::string& beside = "") {
  const Scratch scratch;
  scratch.write("m/config.json", "{" + keys + "}");
  if (!beside.empty()) scratch.write("m/hf_quant_config.json", "{" + beside + "}");
  return load_model((scratch.folder() / "m").string());
}

/// A small shape of one family, with more keys if `more` starts with a comma.
inline Model tiny(const std::string& type, const std::string& more = "") {
  return from_keys(R"("model_type": ")" + type + R"(", "hidden_size": 64, "vocab_size": 100,
      "intermediate_size": 128, "num_attention_heads": 4, "num_hidden_layers": 6)" +
                   more);
}

/// All of a model's warnings as one text.
inline std::string warnings_of(const Model& model) {
  std::string text;
  for (const std::string& warning : model.warnings) text += warning + "\n";
  return text;
}

}  // namespace llmsim::test
