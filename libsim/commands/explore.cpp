#include "commands/explore.hpp"

#include <string>
#include <vector>

#include "yaml/keywords.hpp"
#include "yaml/lookup.hpp"
#include "yaml/writer.hpp"

namespace llmsim {

Options explore_options() {
  return {{.key = "port",
           .metavar = "N",
           .help = "of 127.0.0.1 to listen on; 0 takes any that is free",
           .type = "Count",
           .taker = Taker::python,
           .usual = "8421",
           .heading = "server"}};
}

Reply run_parent(const Call& call) {
  const YamlNode document = read_document(call.flags()["file"].text());
  return {datum(text_at(Field(document, ""), "extends").value_or(""))};
}

Reply run_rungs(const Call& call) {
  const std::string name = call.flags()["name"].text();
  const YamlNode document = flatten(load_layers(Shelf::studies, name));
  const Field file(document, "");
  const std::vector<Field> rows = file["rows"].items();
  const auto write_rung = [&](YamlWriter& out, const std::string& id) {
    for (const Field& row : rows) {
      if (row["id"].text() != id) continue;
      out.row([&] {
        for (const YamlNode& entry : row.node().children) out.put(entry.key, row[entry.key].text());
      });
    }
  };
  return {datum(yaml_file([&](YamlWriter& out) {
    out.put("extends", name);
    out.put("ladder", std::nullopt);
    out.list("rows", [&] {
      for (const Field& rung : file["ladder"].items()) write_rung(out, rung.text());
    });
  }))};
}

}  // namespace llmsim
