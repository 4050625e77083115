#include "host/report.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>
#include <sstream>
#include <utility>

namespace microbench {
namespace {

std::string csv_cell(std::string_view text) {
  if (text.find_first_of(",\"\r\n") == std::string_view::npos) return std::string(text);
  std::string cell = "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

template <typename First, typename... Rest>
std::string joined(const First& first, const Rest&... rest) {
  std::ostringstream text;
  text << first;
  ((text << ',' << rest), ...);
  return text.str();
}

}  // namespace

std::string device_csv(const DeviceInfo& device) {
  const std::string capability = std::to_string(device.compute_capability / 10) + '.' +
                                 std::to_string(device.compute_capability % 10);
  return "name,memory_bytes,l2_bytes,sms,compute_capability,gpus,"
         "driver_cuda,runtime_cuda,cublaslt,nccl\n" +
         joined(csv_cell(device.name), device.memory_bytes, device.l2_bytes, device.sms, capability,
                device.gpus, device.driver_cuda, device.runtime_cuda, device.cublaslt,
                device.nccl) +
         '\n';
}

Case case_of(const GemmShape& shape) {
  return {"gemm", "dtype,m,n,k,quantises_input",
          joined(name_of(shape.format), shape.m, shape.n, shape.k, "false")};
}

Case case_of(const AttentionShape& shape) {
  return {"attention",
          "phase,kind,dtype,kv_cache,batch,query_len,kv_len,heads,kv_heads,head_dim,window",
          joined("decode,gqa,bf16,bf16", shape.batch, 1, shape.kv_len, shape.heads, shape.kv_heads,
                 AttentionShape::head_dim, 0)};
}

Case case_of(const CollectiveShape& shape) {
  return {"collectives",
          "op,library,gpus,nodes,nvlink_domains,network,nic_gbps,tokens,bytes,source",
          joined(name_of(shape.op), "nccl", shape.gpus, "1,1,none,0,0",
                 bytes_of(Format::bf16, shape.elements), "llmsim-microbench")};
}

Case copy_case(std::string_view op, std::int64_t bytes) {
  return {"copy", "op,bytes", joined(op, bytes)};
}

Report::Report(std::string system, std::ostream& log) : system_(std::move(system)), log_(log) {}

void Report::record(const Case& row, const std::function<double()>& measure) {
  attempt(row.table + ' ' + row.cells, [&] { add_row(row, measure()); });
}

void Report::attempt(std::string_view title, const std::function<void()>& work) {
  try {
    work();
  } catch (const Unsupported& reason) {
    ++skipped_;
    log_ << "  skipped " << title << ": " << reason.what() << '\n';
  } catch (const std::exception& error) {
    ++failed_;
    log_ << "  FAILED " << title << ": " << error.what() << '\n';
  }
}

void Report::add_row(const Case& row, double measured_us) {
  if (!std::isfinite(measured_us) || measured_us <= 0) {
    throw std::runtime_error("the timer gave no positive time");
  }
  auto table = std::ranges::find(tables_, row.table, &Table::name);
  if (table == tables_.end()) {
    const std::string header = joined("case_id,system,engine", row.columns, "measured_us\n");
    table = tables_.insert(table, {row.table, header});
  }
  const std::string case_id = row.table + '-' + std::to_string(++table->rows);
  table->text += joined(case_id, csv_cell(system_), "", row.cells, measured_us) + '\n';
}

std::vector<std::string> Report::write(const std::filesystem::path& folder) const {
  std::vector<std::string> names;
  for (const Table& table : tables_) {
    names.push_back(table.name + ".csv");
    write_atomically(folder / names.back(), table.text);
  }
  return names;
}

std::string Report::summary() const {
  int rows = 0;
  for (const Table& table : tables_) rows += table.rows;
  std::ostringstream text;
  text << rows << " measured, " << skipped_ << " skipped, " << failed_ << " failed";
  return text.str();
}

void write_atomically(const std::filesystem::path& path, std::string_view text) {
  std::filesystem::path draft = path;
  draft += '.' + std::to_string(std::random_device()());
  std::ofstream file(draft, std::ios::binary);
  file << text;
  file.close();
  std::error_code error;
  if (file) std::filesystem::rename(draft, path, error);
  if (!file || error) {
    std::filesystem::remove(draft, error);
    throw std::runtime_error("cannot write '" + path.string() + "'");
  }
}

}  // namespace microbench
