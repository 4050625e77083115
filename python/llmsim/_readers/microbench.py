"""Runs the CUDA microbenchmarks on this machine's GPU, building them first if need be."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import llmsim._schema.hardware  # noqa: F401 - The core answers with its records.
from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.files import check_spared
from llmsim._readers.results.names import other_card, system_of
from llmsim._readers.tables import parse_table

_PROGRAM = "llmsim-microbench"
_TABLES = ("copy.csv", "gemm.csv", "attention.csv", "collectives.csv")
_NO_GPU_STATUS = 3
_GIB = 2**30

_PACKAGE = Path(__file__).resolve().parents[1]
_CHECKOUT = _PACKAGE.parents[1]
_USUAL_NVCC = "/usr/local/cuda/bin/nvcc"
# The driver's control device, on Linux and under WSL.
_DRIVER_NODES = (Path("/dev/nvidiactl"), Path("/dev/dxg"))

# The driver keeps some memory for itself, and how much depends on its version.
_MEMORY_TOLERANCE = 0.08


@dataclass(frozen=True)
class MicrobenchRun:
    """One run of the microbenchmarks."""

    system: str
    """The catalogue's name for this machine, or the system that the caller gave."""
    device: str
    """The GPUs, driver and libraries, in one line."""
    tables: tuple[Path, ...]
    """The tables of measurements that the run wrote."""


def run_microbench(folder: Path, system: str | None = None) -> MicrobenchRun:
    """Times this machine's GPU and writes the tables into `folder`.

    The rows are labelled with `system`, or else with the catalogue system that has this GPU.
    Progress goes to standard error.

    Raises:
        InputError: There is no GPU, it is not recognised, or the program cannot be built or run.
    """
    if not any(node.exists() for node in _DRIVER_NODES):
        raise InputError("--gpu: this machine has no NVIDIA GPU or driver, so nothing was measured")
    for name in _TABLES:
        check_spared(folder / name, "--output")
    program = microbench_program()
    device = _describe_device(program)
    if system is None:
        system = recognise(device["name"], int(device["memory_bytes"]))

    # Standard output lists the files that this run wrote; the folder may hold older ones.
    written = _run(program, f"--output={folder}", f"--system={system}", progress=True).splitlines()
    tables = tuple(folder / name for name in _TABLES if name in written)
    if not tables:
        raise InputError(f"--gpu: {_PROGRAM} measured nothing")
    return MicrobenchRun(system, _device_text(device), tables)


def microbench_program() -> Path:
    """The program, which is built if it is not found. Raises InputError."""
    return _find_program() or _build_program()


def recognise(name: str, memory_bytes: int) -> str:
    """The catalogue system that has the GPU which the driver calls `name`."""
    memory_gib = memory_bytes / _GIB
    advice = "pass --system with a catalogue name or a system file"
    if card := other_card(name):
        raise InputError(f"--gpu: {name} is {card}, which the catalogue lacks; {advice}")
    system = system_of(f"{name} {round(memory_gib, -1):.0f}GB")  # An A100's name may omit it.
    if system:
        datasheet = _core.run("hardware", {"system": f"catalogue:{system}"}, [])["result"].rows[0]
        if abs(memory_bytes / (datasheet.hbm_gb * 1e9) - 1) <= _MEMORY_TOLERANCE:
            return system
    raise InputError(f"--gpu: {name} with {memory_gib:.0f} GiB is not in the catalogue; {advice}")


def _find_program() -> Path | None:
    if chosen := os.environ.get("LLMSIM_MICROBENCH"):
        path = Path(chosen).absolute()
        if not (path.is_file() and os.access(path, os.X_OK)):
            raise InputError(f"LLMSIM_MICROBENCH: '{chosen}' is not a program")
        return path
    development = _CHECKOUT / "build" / "dev" / "microbench" / _PROGRAM
    found = shutil.which(_PROGRAM) or shutil.which(development)
    return Path(found) if found else None


def _build_program() -> Path:
    """Builds the program once for each version of its sources and of the toolkit."""
    cmake, nvcc = shutil.which("cmake"), _find_nvcc()
    if not (cmake and nvcc):
        missing = "CMake 3.22 or later" if nvcc else "the CUDA toolkit, version 12 or later"
        raise InputError(
            f"--gpu: to build {_PROGRAM}, install {missing}; "
            "or set LLMSIM_MICROBENCH to a copy built elsewhere"
        )
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "llmsim"
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            sources, build = _sources(Path(scratch)), Path(scratch, "build")
            program = cache / f"{_PROGRAM}-{_fingerprint(sources, nvcc)}"
            if not program.exists():
                print(f"Building {_PROGRAM} in {cache}", file=sys.stderr)
                log = cache / "microbench-build.log"
                _build_step(log, cmake, "-S", sources, "-B", build, f"-DCMAKE_CUDA_COMPILER={nvcc}")
                _build_step(log, cmake, "--build", build, "--parallel", "4")
                (build / _PROGRAM).replace(program)
    except OSError as error:
        raise InputError(f"--gpu: cannot build {_PROGRAM} in {cache}: {error.strerror}") from error
    return program


def _find_nvcc() -> Path | None:
    candidates = (os.environ.get("CUDACXX"), "nvcc", _USUAL_NVCC)
    found = (shutil.which(candidate) for candidate in candidates if candidate)
    return next((Path(path).resolve() for path in found if path), None)


def _sources(scratch: Path) -> Path:
    """The program's sources: the wheel's archive unpacked into `scratch`, or the checkout's."""
    archive = _PACKAGE / "microbench.zip"
    if not archive.exists():
        return _CHECKOUT / "microbench"
    shutil.unpack_archive(archive, scratch / "sources")
    return scratch / "sources"


def _fingerprint(sources: Path, nvcc: Path) -> str:
    digest = hashlib.sha256(f"{nvcc} {nvcc.stat().st_mtime_ns}".encode())
    for path in sorted(sources.rglob("*")):
        if path.is_file():
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def _build_step(log: Path, *command: str | Path) -> None:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if result.returncode != 0:
        log.write_bytes(result.stdout)
        raise InputError(f"--gpu: {_PROGRAM} did not build; see {log}")


def _run(program: Path, *arguments: str, progress: bool = False) -> str:
    """The program's standard output. With `progress`, its standard error is the user's."""
    try:
        result = subprocess.run(
            [program, *arguments],
            stdout=subprocess.PIPE,
            stderr=None if progress else subprocess.PIPE,
            text=True,
            errors="replace",
        )
    except OSError as error:
        raise InputError(f"--gpu: cannot run {program}: {error.strerror}") from error
    if result.returncode == 0:
        return result.stdout
    said = (result.stderr or "").strip().rpartition("\n")[2].removeprefix(f"{_PROGRAM}: ")
    if result.returncode == _NO_GPU_STATUS and said:
        raise InputError(f"--gpu: {said}")
    failure = f"--gpu: {program} stopped with status {result.returncode}"
    raise InputError(f"{failure}: {said}" if said else failure)


def _describe_device(program: Path) -> dict[str, str]:
    """The row of device.csv, asked for first so that an unknown GPU is refused at once."""
    table = parse_table(str(program), _run(program, "--device").strip() or "name")
    device = dict(zip(table.columns, table.rows[0][1], strict=False)) if table.rows else {}
    columns = ("name", "memory_bytes", "gpus", "driver_cuda", "cublaslt")
    if not all(device.get(column) for column in columns) or not device["memory_bytes"].isdecimal():
        raise InputError(f"--gpu: {program} did not describe a GPU; is it {_PROGRAM}?")
    return device


def _device_text(device: dict[str, str]) -> str:
    memory_gib = int(device["memory_bytes"]) / _GIB
    software = [f"driver for CUDA {device['driver_cuda']}", f"cuBLASLt {device['cublaslt']}"]
    if device.get("nccl"):
        software.append(f"NCCL {device['nccl']}")
    return f"{device['gpus']} x {device['name']}, {memory_gib:.0f} GiB ({', '.join(software)})"
