#!/bin/bash
# One program under the names of all that the jobs of `cluster run` call. It opens no socket, and its
# figures are made up. Files in $STAND_INS steer it; see benchmark_stand_ins.py.
name=${0##*/} node=${SLURMD_NODENAME:-${NODE:-here}}
value() { while (($# > 2)) && [[ $2 != "$1" ]]; do set -- "$1" "${@:3}"; done; echo "$3"; }
has() { [[ -e $STAND_INS/$1 ]]; }
# figure NAME SUBJECT...: the healthy one with noise of 0.5%, less a quarter if a subject is slow.
figure() {
  local share=$((9950 + RANDOM % 100)) subject
  for subject in "${@:2}"; do has "slow $subject" && share=$((share * 3 / 4)) && break; done
  echo $(($(<"$STAND_INS/healthy/$1") * share / 10000))
}
thousandths() { printf '%d.%03d' $(($1 / 1000)) $(($1 % 1000)); }

if [[ $name != nvidia-smi && $name != curl ]]; then
  echo "$node $name $*" >>"$STAND_INS/calls"
  has "environment" && env >>"$STAND_INS/environment"
  has "fail $name" && echo "RuntimeError: CUDA out of memory" >&2 && exit 1
  has "hang $name" && echo $$ >>"$STAND_INS/hanging" && exec sleep 300
fi

case $name in
  nvidia-smi)
    has "no gpu" && echo "No devices were found" && exit 6
    gpus=0,1,2,3,4,5,6,7
    [[ $1 == --id=* ]] && gpus=${1#*=}
    for gpu in ${gpus//,/ }; do
      errors=0
      has "ecc $node $gpu" && errors=$(grep -c "^$node " "$STAND_INS/calls")
      echo "$gpu, GPU-0000000$gpu-0000, NVIDIA H100 80GB HBM3, $errors, 0"
    done
    ;;
  llmsim-microbench)
    subjects=("$node" "$node $CUDA_VISIBLE_DEVICES")
    has "wrong ${subjects[1]}" && echo "  FAILED copy hbm_read,16777216: the checksum is wrong" >&2
    mkdir "$2"
    printf '%s\n' case_id,system,engine,dtype,m,n,k,quantises_input,measured_us \
      gemm-1,,,fp8,16,4096,4096,false,9.5 \
      "gemm-2,,,fp8,8192,8192,8192,false,$((2 * 8192 ** 3 / 1000 / $(figure gflops "${subjects[@]}")))" \
      >"$2/gemm.csv"
    printf '%s\n' case_id,system,engine,op,bytes,measured_us copy-1,,,hbm_copy,16777216,15 \
      "copy-2,,,hbm_copy,$((2 ** 30)),$((2 ** 31 / $(figure hbm_mb_per_ms)))" >"$2/copy.csv"
    ;;
  all_reduce_perf)
    ((${SLURM_PROCID:-0} == 0)) || exit 0
    read -ra nodes <<<"${MPI_NODES:-$([[ -z $SLURM_JOB_NODELIST ]] || scontrol show hostnames | xargs)}"
    has "no mpi" && nodes=()
    ranks=$(($(value -g "$@") * (${#nodes[@]} > 1 ? ${#nodes[@]} : 1)))
    echo "# Collective test starting: all_reduce_perf"
    for ((rank = 0; rank < ranks; rank++)); do
      echo "#  Rank $rank Group  0 Pid 100 on host device $rank [0000:18:00] NVIDIA H100 80GB HBM3"
    done
    echo "#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong"
    for ((size = 1; size <= 512; size *= 2)); do
      echo "$size $(figure "bus_mb_per_s_$size" "${nodes[@]/#/link }")"
    done | awk -v n="$ranks" '{
      bytes = $1 * 2 ^ 20; bus = $2 / 1000; alg = bus * n / (2 * (n - 1))
      half = sprintf("%.2f %.2f %.2f 0", bytes / alg / 1000, alg, bus)
      printf "%d %d float sum -1 %s %s\n", bytes, bytes / 4, half, half }'
    echo "# Out of bounds values : 0 OK"
    ;;
  torchrun)
    steps=$(value --train-iters "$@")
    for ((step = 1; step <= steps; step++)); do
      ms=$((step == 1 ? 60000 : $(figure step_ms)))
      printf ' [2026-03-02 10:00:00] iteration %8d/%8d | consumed samples: 128 |' $step "$steps"
      echo " elapsed time per iteration (ms): $ms.0 | learning rate: 1.0E-05 | lm loss: 1.0E+01 |"
    done
    ;;
  vllm)
    if [[ $1 == serve ]]; then
      has checkpoint && cp "$2"/* "$STAND_INS/checkpoint"
      [[ $* != *--headless* ]] || exec sleep 300
      up="$STAND_INS/up $(value --port "$@")"
      trap 'rm "$up"; kill $!; exit' TERM
      sleep 300 &
      : >"$up"
      wait
    fi
    # A real run lasts long enough for the second node of a server to see that it is up.
    for _ in {1..1000}; do
      has "up 29400" && ! grep -qvx "$node" "$STAND_INS/up 29400" && sleep 0.02 || break
    done
    users=$(value --max-concurrency "$@")
    has "fail batch $users" && exit 1
    printf '{"completed": %d, "failed": 0, "request_throughput": %s, "p99_e2el_ms": %d}' \
      "$(value --num-prompts "$@")" "$(thousandths "$(figure "requests_per_ks_$users")")" \
      "$(figure latency_ms)" >"$(value --result-filename "$@")"
    ;;
  curl)
    port=${*: -1} && port=${port##*:}
    for _ in {1..100}; do
      echo "$node" | dd of="$STAND_INS/up ${port%/*}" oflag=append conv=nocreat,notrunc 2>/dev/null && exit
      has "fail vllm" || sleep 0.02
    done
    exit 7
    ;;
  # Those that join the pods of Kubernetes.
  sshd) echo "$PWD" >"$STAND_INS/pod $HOSTNAME" && exec sleep 300 ;;
  ssh) has "pod ${3%%.*}" && cd "$(<"$STAND_INS/pod ${3%%.*}")" && "${@:4}" ;;
  mpirun)
    MPI_NODES=$(cut -d . -f 1 "$(value --hostfile "$@")" | while read -r pod; do cat "$STAND_INS/node of $pod"; done | xargs)
    MPI_NODES=$MPI_NODES exec "${@:8}"
    ;;
  getent) ;;
esac
