"""Stand-ins for the programs that `cluster run` calls on a node, and ways to run it among them."""

import functools
import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import llmsim

PROGRAMS = "nvidia-smi llmsim-microbench all_reduce_perf torchrun vllm curl sshd ssh mpirun getent"


@functools.cache
def healthy_figures(gpus):
    """What an H100 cluster is expected to show, as whole numbers for Bash."""
    plain, served = (
        {row.metric: row.expected for row in llmsim.cluster.expect("h100-sxm", **asked).rows}
        for asked in ({"gpus": gpus}, {"gpus": gpus, "set": "system.engine=vllm"})
    )
    sizes = {2**n: max(size for size in (1, 16, 256, 512) if size <= 2**n) for n in range(10)}
    return {
        "gflops": plain["fp8_tflops"] * 1000,
        "hbm_mb_per_ms": plain["hbm_tb_per_s"] * 1e6,
        "step_ms": 128 * 4096 / min(gpus, 16) / plain["train_medium_tok_s_per_gpu"] * 1000,
        "latency_ms": served["infer_latency_p99_s"] * 1000,
        **{
            f"bus_mb_per_s_{n}": plain[f"all_reduce_{s}mb_gb_per_s"] * 1e3 for n, s in sizes.items()
        },
        **{
            f"requests_per_ks_{batch}": served[f"infer_batch_{batch}_requests_per_s"] * 1000
            for batch in (1, 8, 32, 64)
        },
    }


class StandIns:
    """They give the figures of a healthy cluster, until they are told otherwise."""

    def __init__(self, folder, gpus=8):
        self.folder = folder
        for name in ("bin", "healthy"):
            (folder / name).mkdir(parents=True)
        for name in PROGRAMS.split():
            (folder / "bin" / name).symlink_to(Path(__file__).with_name("stand_in_benchmarks.sh"))
        for name in ("pretrain_gpt.py", "calls", "hanging"):
            (folder / name).touch()
        self.be_a_cluster_of(gpus)
        self.variables = {
            "PATH": f"{folder / 'bin'}:{os.environ['PATH']}",
            "STAND_INS": str(folder),
            "MEGATRON_DIR": str(folder),
        }

    def be_a_cluster_of(self, gpus):
        for name, figure in healthy_figures(gpus).items():
            (self.folder / "healthy" / name).write_text(str(round(figure)))

    def install(self, monkeypatch):
        for name, value in self.variables.items():
            monkeypatch.setenv(name, value)
        for name in ("LLMSIM_DB", "LLMSIM_MICROBENCH", "CUDA_VISIBLE_DEVICES", "NODE"):
            monkeypatch.delenv(name, raising=False)
        return self

    @contextmanager
    def told(self, *orders):
        """As in `slow NODE GPU`, `slow link NODE`, `ecc NODE GPU` or `hang torchrun`."""
        for order in orders:
            (self.folder / order).touch()
        try:
            yield
        finally:
            for order in orders:
                (self.folder / order).unlink()

    def calls(self, program):
        lines = (self.folder / "calls").read_text().splitlines()
        return [words for line in lines if (words := line.split())[1] == program]

    def hanging(self):
        """Those that were told to hang, and still do."""
        states = (
            Path("/proc", pid, "stat") for pid in (self.folder / "hanging").read_text().split()
        )
        return [state for state in states if _is_alive(state)]


def _is_alive(state):
    try:
        return ") Z " not in state.read_text()
    except OSError:
        return False


def wait_until(condition, seconds=60):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, "it did not happen in time"
        time.sleep(0.05)
    return found


@contextmanager
def started(cli, line, *more):
    """The program, in a session of its own: a signal to its group is as one from a keyboard."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    words = cli.words(line, *more)
    with subprocess.Popen(words, cwd=cli.folder, text=True, start_new_session=True, **pipes) as run:
        try:
            yield run
        finally:
            run.kill()


def text_under(folder):
    return "".join(path.read_text(errors="replace") for path in folder.rglob("*") if path.is_file())
