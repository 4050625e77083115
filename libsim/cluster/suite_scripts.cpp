#include "cluster/suite_scripts.hpp"

#include <fmt/format.h>

#include "cluster/profiles.hpp"

namespace llmsim {
namespace {

constexpr std::string_view script_opening = R"sh(set -uo pipefail
exec 2>&1
mark() { printf '\n@llmsim %s\n' "$*"; }
fail() { mark "fault $*"; exit 1; }
need() { command -v "$1" >/dev/null || fail "$1 is not on the PATH"; }
stop_all() { jobs -p | xargs -r kill 2>/dev/null; wait; }

# nvidia-smi does not heed CUDA_VISIBLE_DEVICES itself.
list_gpus() {
  local ecc=ecc.errors.corrected.volatile.total,ecc.errors.uncorrected.volatile.total
  nvidia-smi ${CUDA_VISIBLE_DEVICES+"--id=$CUDA_VISIBLE_DEVICES"} --format=csv,noheader \
    "--query-gpu=index,uuid,name,$ecc" | grep '^[0-9]\+, ' | sed -n "1,${gpus}p"
}

)sh";

constexpr std::string_view script_closing = R"sh(
mark "node $NODE"
need nvidia-smi
mark "gpus before $(date +%s.%N)"
listed=$(list_gpus)
echo "$listed"
mapfile -t indexes < <(grep -o '^[0-9]\+' <<<"$listed")
((${#indexes[@]} == gpus)) || fail "nvidia-smi finds ${#indexes[@]} of the $gpus GPUs"
CUDA_VISIBLE_DEVICES=$(IFS=,; echo "${indexes[*]}")
export CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER=PCI_BUS_ID
work=$(mktemp -d) || fail "no temporary folder can be made"
trap 'rm -rf "$work"' EXIT
trap 'exit 143' TERM INT HUP

mark output
(trap stop_all EXIT; cd "$work" && run_test)
status=$?
mark "gpus after $(date +%s.%N)"
list_gpus
mark "end $status"
exit "$status"
)sh";

void write_script(SuiteTest& test, const Script& timed, std::string_view body) {
  test.command = replaced(timed.text(), " \\\n  ", " ");
  test.command.erase(0, test.command.rfind('\n') + 1);  // Its setup.
  test.script = fmt::format("gpus={}\n{}run_test() {{\n{}}}\n{}", test.gpus_per_node,
                            script_opening, body, script_closing);
}

/// A checkpoint without weights, in `$MODEL`. Its tokenizer has a word for each token.
std::string empty_checkpoint(const Model& model) {
  const Block& block = model.blocks.front();
  const auto& attention = std::get<Attention>(block.mixer);
  return fmt::format(R"sh(  MODEL=$work/model
  mkdir "$MODEL"
  echo '{{"model_type": "llama", "architectures": ["LlamaForCausalLM"], "dtype": "bfloat16",
    "hidden_size": {0}, "intermediate_size": {1}, "num_hidden_layers": {2}, "vocab_size": {3},
    "num_attention_heads": {4}, "num_key_value_heads": {5}, "max_position_embeddings": {6},
    "quantization_config": {{"quant_method": "fp8", "activation_scheme": "dynamic"}}}}' \
    >"$MODEL/config.json"
  echo '{{"tokenizer_class": "PreTrainedTokenizerFast", "unk_token": "t0", "eos_token": "t2"}}' \
    >"$MODEL/tokenizer_config.json"
  printf '{{"version": "1.0", "added_tokens": [], "pre_tokenizer": {{"type": "WhitespaceSplit"}},
    "model": {{"type": "WordLevel", "unk_token": "t0", "vocab": {{%s}}}}}}' \
    "$(seq 0 {7} | sed 's/.*/"t&": &/' | paste -sd ,)" >"$MODEL/tokenizer.json"
)sh",
                     model.hidden, std::get<Mlp>(block.feed_forward).width, block.count,
                     model.vocab, attention.heads, attention.kv_heads,
                     model.max_context.value_or(0), model.vocab - 1);
}

constexpr std::string_view awaiting_server = R"sh( &
  server=$!
  ask() { curl --silent --fail --noproxy '*' --max-time 10 --output /dev/null "$URL/health"; }
  until ask; do
    kill -0 "$server" 2>/dev/null || return 1
    sleep 1
  done
)sh";

constexpr std::string_view following_head = R"sh(  if ((NODE_RANK > 0)); then
    # Until the first node can no longer be found or reached.
    until ask; (($? == 6 || $? == 7)); do sleep 2; done
    return 0
  fi
)sh";

}  // namespace

void write_microbench(SuiteTest& test) {
  const Script timed{.program = R"("${LLMSIM_MICROBENCH:-llmsim-microbench}" --output "$gpu")"};
  write_script(test, timed,
               fmt::format(R"sh(  need "${{LLMSIM_MICROBENCH:-llmsim-microbench}}"
  for gpu in "${{indexes[@]}}"; do
    CUDA_VISIBLE_DEVICES=$gpu {} >/dev/null 2>"$gpu.log" &
    pids[gpu]=$!
  done
  for gpu in "${{indexes[@]}}"; do
    wait "${{pids[gpu]}}"
    mark "microbench $gpu $?"
    cat "$gpu.log"
    for table in "$gpu"/*.csv; do
      [[ ! -f $table ]] || {{ mark "table $gpu ${{table#*/}}"; cat "$table"; }}
    done
  done
)sh",
                           timed.text()));
}

void write_all_reduce(SuiteTest& test) {
  const Script timed{.program = fmt::format("all_reduce_perf -b {}M -e {}M -f 2 -g {}",
                                            all_reduce_mebibytes.front(),
                                            all_reduce_mebibytes.back(), test.gpus_per_node)};
  constexpr std::string_view alone =
      "unset \"${!SLURM_@}\"  # Or a build with MPI would look for other ranks.\n  ";
  write_script(test, timed,
               fmt::format("  need all_reduce_perf\n"
                           "  ((NODE_RANK > 0)) || mark \"all-reduce {} {}\"\n  {}{}\n",
                           test.nodes * test.gpus_per_node, scored_mebibytes,
                           test.uses_mpi ? "across_nodes " : alone, timed.text()));
}

void write_training(SuiteTest& test, const Script& trainer, int steps) {
  write_script(test, trainer,
               fmt::format(R"sh(  need torchrun
  : "${{MEGATRON_DIR:=/opt/megatron-lm}}"
  [[ -f $MEGATRON_DIR/pretrain_gpt.py ]] || fail "set MEGATRON_DIR to a checkout of Megatron-LM"
  ((NODE_RANK < {})) || mark "training {}"  # The last rank reports.
{}
)sh",
                           test.nodes - 1, steps, trainer.text({}, "  ")));
}

void write_serving(SuiteTest& test, const Model& model, const Server& server,
                   std::span<const ServedLoad> loads) {
  const bool alone = test.nodes == 1;
  Script worker = vllm_dialect().worker(server);
  worker.add("--load-format", "dummy");
  add_address(worker);
  std::string body = "  need vllm\n  need curl\n  export HF_HUB_OFFLINE=1 VLLM_NO_USAGE_STATS=1\n";
  body += alone ? "  BIND=127.0.0.1 PORT=$((20000 + RANDOM % 9000))\n  URL=http://$BIND:$PORT\n"
                : "  BIND=0.0.0.0 PORT=29400\n  URL=http://$HEAD_ADDR:$PORT\n";
  body += empty_checkpoint(model) + worker.text({}, "  ");
  body += awaiting_server;
  if (!alone) body += following_head;
  std::string results = "  stop_all  # So that its log does not break into the results.\n";
  for (const auto& [load, requests] : loads) {
    Script client = vllm_dialect().client(load);
    client.add("--num-warmups 1 --percentile-metrics ttft,tpot,e2el --metric-percentiles 50,95,99");
    client.add("--disable-tqdm");
    body += fmt::format("  REQUESTS={} RESULT=$work/{}.json\n{}\n", requests, load.users,
                        client.text({}, "  "));
    results += fmt::format("  mark \"serving {0} {1}\"; [[ ! -f {0}.json ]] || cat {0}.json\n",
                           load.users, requests);
  }
  write_script(test, worker, body + results);
}

}  // namespace llmsim
