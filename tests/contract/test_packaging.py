"""The installed library and the wheel, used from outside the checkout."""

import csv
import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from pathlib import Path

import pytest

import llmsim

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "dev"
SYSTEMS = {"h200-sxm", "b200-sxm", "gb200-nvl72"}
MAIN_JOB = shlex.split(
    "frontier --model deepseek-r1 --system h200-sxm b200-sxm gb200-nvl72"
    " --isl 8k --osl 1k --gpus 72 --max-ttft 5s --format json"
)

needs_dev_build = pytest.mark.skipif(
    not (BUILD / "libllmsim.so").exists(), reason="reuses the build that ./dev test makes"
)


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def expected_points():
    """The main job's answer from the checkout, which every package must give too."""
    points = json.loads(run(Path(sys.executable).with_name("llmsim"), *MAIN_JOB))["points"]
    assert {point["system"] for point in points} == SYSTEMS
    return points


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """A wheel built as the development build was, so that ccache holds its objects."""
    folder = tmp_path_factory.mktemp("wheel")
    environment = os.environ | {"CCACHE_BASEDIR": str(ROOT)}
    cache = (BUILD / "CMakeCache.txt").read_text().splitlines()
    shared = ("CMAKE_CXX_COMPILER:", "CMAKE_CXX_COMPILER_LAUNCHER:", "LLMSIM_WERROR:")
    settings = [f"-Ccmake.args=-D{line}" for line in cache if line.startswith(shared)]
    pip_wheel = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation"]
    # Beside the development build, every source has the same relative path.
    with tempfile.TemporaryDirectory(prefix="wheel-", dir=BUILD.parent) as build:
        settings.append(f"-Cbuild-dir={build}")
        run(*pip_wheel, "--no-index", *settings, "--wheel-dir", folder, ROOT, env=environment)
    (path,) = folder.glob("*.whl")
    return path


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """An environment with the wheel, which borrows its dependencies from this one."""
    prefix = tmp_path_factory.mktemp("venv")
    venv.create(prefix, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", prefix / "bin" / "python"]
    run(*pip, "install", "--no-deps", "--no-index", wheel)
    (packages,) = prefix.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return prefix


@needs_dev_build
def test_a_cmake_consumer_runs_the_examples_from_a_moved_prefix(tmp_path, expected_points):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved prefix")
    source = shutil.copytree(ROOT / "examples" / "cpp", tmp_path / "example")
    run("cmake", "-G", "Ninja", "-S", source, "-B", source / "out", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", source / "out")

    rows = list(csv.DictReader(run(source / "out" / "frontier", cwd=tmp_path).splitlines()))

    assert [row["system"] for row in rows] == [point["system"] for point in expected_points]
    for key in ("gpus", "tok_s_per_user", "output_tok_s_per_gpu", "usd_per_m_output_tokens"):
        expected = [point[key] for point in expected_points]
        assert [float(row[key]) for row in rows] == pytest.approx(expected, rel=1e-5)

    rows = list(csv.DictReader(run(source / "out" / "train", cwd=tmp_path).splitlines()))
    job = {"gpus": 2048, "precision": "fp8", "seq_len": 8192, "global_batch": 2048, "tokens": 15e12}
    layouts = llmsim.train("llama-3.1-70b", "h100-sxm", **job).to_pandas()
    for key in ("tp", "cp", "pp", "dp", "step_s", "mfu", "days", "usd"):
        assert [float(row[key]) for row in rows] == pytest.approx(list(layouts[key]), rel=1e-5)

    in_python = run(sys.executable, ROOT / "examples" / "attention_variant.py", cwd=tmp_path)
    assert run(source / "out" / "attention_variant", cwd=tmp_path) == in_python

    for path in prefix.rglob("*.cmake"):
        assert str(ROOT) not in path.read_text()


@needs_dev_build
def test_the_wheel_holds_the_typed_python_package_alone(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if ".dist-info/" not in name]
    assert all(name.startswith("llmsim/") for name in names)
    assert not [name for name in names if name.endswith((".hpp", ".cpp", ".cmake", ".pyc"))]
    assert "llmsim/py.typed" in names
    assert {"llmsim/_libs/libtbb.so.12", "llmsim/_libs/Apache-2.0"} <= set(names)
    assert any(name.endswith(".pyi") for name in names)


@needs_dev_build
def test_the_wheel_runs_the_main_job(installed, expected_points, tmp_path):
    output = run(installed / "bin" / "llmsim", *MAIN_JOB, cwd=tmp_path)
    assert json.loads(output)["points"] == expected_points


@needs_dev_build
def test_the_wheel_loads_neither_the_checkout_nor_the_systems_libraries(installed, tmp_path):
    search = "llmsim.frontier('qwen3-32b', 'h200-sxm', isl=512, osl=64, gpus=2, threads=2)"
    script = f"import llmsim; {search}; print(open('/proc/self/maps').read())"
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    maps = run(installed / "bin" / "python", "-c", script, cwd=tmp_path, env=environment)

    parts = ("libfmt", "libyaml-cpp", "libtbb.", "libllmsim", "llmsim/_core")
    ours = [line for line in maps.splitlines() if any(part in line for part in parts)]
    assert ours
    assert [line for line in ours if str(installed) not in line] == []


def test_a_build_that_lacks_its_libraries_says_what_to_install(tmp_path):
    # CMake looks for packages and headers only under a folder that has none.
    hidden = [f"-DCMAKE_FIND_ROOT_PATH={tmp_path}"]
    hidden += [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("PACKAGE", "INCLUDE")]
    command = ["cmake", "-G", "Ninja", "-S", ROOT, "-B", tmp_path, *hidden]

    result = subprocess.run(command, capture_output=True, text=True)

    assert result.returncode != 0
    packages = "libeigen3-dev libboost-graph-dev libfmt-dev libyaml-cpp-dev libtbb-dev"
    assert f"sudo apt-get install {packages}\n" in result.stderr
