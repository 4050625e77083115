"""`cluster expect` and `cluster score`, as users call them."""

import re
from pathlib import Path

import pytest
from result_samples import HEADER, devices

import llmsim
from llmsim.cluster import expect, score

ROOT = Path(__file__).resolve().parents[3]
USER_FILES = ROOT.parent / "shared" / "user-files"
needs_user_files = pytest.mark.skipif(not USER_FILES.is_dir(), reason="no ../shared/user-files")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def expected(metric, system="h100-sxm", gpus=4):
    return next(row.expected for row in expect(system, gpus=gpus).rows if row.metric == metric)


def runs(folder, *entries, system="h100-sxm"):
    path = folder / "runs.yaml"
    path.write_text(f"version: 1\nsystem: {system}\ngpus: 4\nruns: {list(entries)}\n")
    return path


def part(card, name):
    return next(each for each in card.axes + card.profiles if each.name == name)


def test_the_first_word_lists_its_commands(cli):
    assert all(f"\n  {word} " in cli.output("cluster --help") for word in ("expect", "history"))
    assert "did you mean score?" in cli.run("cluster scor").stderr
    assert "cluster expect needs --system" in cli.run("cluster expect").stderr


def test_a_profile_that_cannot_fit_says_so(cli):
    text = cli.output("cluster expect --system h100-sxm --gpus 8")
    assert re.search("train_large_tok_s_per_gpu +cannot run", text)
    assert "cannot fit on 8 GPUs" in text


def test_the_scorecard_shows_what_is_missing_rejected_and_impossible(cli):
    half = {"hbm_tb_per_s": expected("hbm_tb_per_s") / 2, "fp8_tflops": 2500}
    path = runs(cli.folder, half, {"hbm_tb_per_s": 3, "ecc_errors_per_hour": 11})
    text = " ".join(cli.output("cluster score", path).split())
    assert "scores 50.0 of 100" in text  # Only memory counts.
    assert re.search("interconnect +35% +missing", text)
    for words in (
        "1 run and 1 impossible reading",
        "is 126% of the datasheet",
        "The weak axis is memory",
        "$",
    ):
        assert words in text
    assert "total,,,50.0" in cli.output("cluster score --format csv", path)


def test_an_estimated_price_is_labelled(cli):
    system = next(
        row.system for row in llmsim.hardware().rows if row.price_estimated and "gb" in row.system
    )
    path = runs(cli.folder, {"hbm_tb_per_s": 2}, system=system)
    assert "(price is an estimate)" in cli.output("cluster score", path)


def test_the_log_gives_the_system_and_the_size(tmp_path):
    log = tmp_path / "all_reduce.log"
    row = "400000000 100000000 float sum -1 4000.0 100.00 150.00 0 4000.0 100.00 150.00 0\n"
    log.write_text(devices("aaaa") + HEADER + row)
    card = score([log, log, log])
    assert (card.system, card.gpus, part(card, "interconnect").readings) == ("h100-sxm", 4, 1)
    assert "names h100-sxm" in score(log, system="b200-sxm").warnings[0]
    assert score(log, gpus=2).gpus == 2


def test_nvbandwidths_different_copies_are_no_repeats(tmp_path):
    ways = ("read_ce", "write_ce", "read_sm", "write_sm")
    sums = (f"SUM device_to_device_memcpy_{way} {700 + 10 * n}.00\n" for n, way in enumerate(ways))
    (tmp_path / "copies.log").write_text("Device 1: NVIDIA H100 80GB HBM3\n" + "".join(sums))
    card = score(tmp_path / "copies.log")
    assert (card.gpus, part(card, "interconnect").readings, card.variation) == (2, 4, None)


@pytest.mark.parametrize("own_file", [False, True])
def test_a_saved_system_is_the_cluster_at_its_price_from_any_folder(
    tmp_path, monkeypatch, own_file
):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path)
    Path("it's: #1.yaml").write_text("version: 1\nextends: h100-sxm\n")
    system = "it's: #1.yaml" if own_file else "h100"
    changes = {"costs.life": "3y", "system.scale_out.bandwidth": "25GB/s"}
    path = runs(Path(), {"hbm_tb_per_s": expected("hbm_tb_per_s") / 2})
    score(path, system=system, set=changes, save_system="ours.yaml")

    monkeypatch.chdir("elsewhere")
    again = score(tmp_path / path, system="../ours.yaml")
    assert part(again, "memory").ratio == pytest.approx(1, rel=1e-4)
    price = llmsim.tco("h100-sxm", set=changes).usd_per_gpu_hour
    assert llmsim.tco("../ours.yaml").usd_per_gpu_hour == price
    front = llmsim.frontier("llama-3.1-8b", ["h100-sxm", "../ours.yaml"], isl=512, osl=256, gpus=1)
    fastest = front.to_pandas().groupby("system").tok_s_per_user.max()
    assert fastest["ours"] < 0.7 * fastest["h100-sxm"]
    for source in ("../ours.yaml", tmp_path / path):
        with pytest.raises(llmsim.InputError, match="is one of the inputs"):
            score(tmp_path / path, system="../ours.yaml", save_system=source)


def test_the_pages_file_of_runs_is_read(tmp_path):
    page = (ROOT / "docs" / "cluster.md").read_text()
    (tmp_path / "runs.yaml").write_text(re.search("```yaml\n(.*?)```", page, re.DOTALL)[1])
    card = score(tmp_path / "runs.yaml")
    assert (card.gpus, card.rejected_runs, card.weak_axis) == (16, 1, "interconnect")


@needs_user_files
@pytest.mark.parametrize(
    ("name", "system", "gpus"),
    [
        ("nccl_all_reduce_h100_1node", None, 8),
        ("nccl_all_reduce_h100_2nodes_efa", "h100-sxm", 16),
        ("nccl_all_gather_h200_2nodes_roce", "h200-sxm", 16),
        ("nccl_all_reduce_gb200_72gpus", "gb200-nvl72", 72),
        ("nvbandwidth_gb300_4gpus_sums", "gb300-nvl72", 4),
        ("nvbandwidth_8gpus_matrix", "a100-sxm", 8),
    ],
)
def test_published_logs(name, system, gpus):
    card = score(USER_FILES / "cluster-logs" / f"{name}.txt", system=system)
    assert (card.gpus, card.warnings) == (gpus, ())
    assert 0.7 < part(card, "interconnect").ratio < 1.3


@needs_user_files
def test_published_benchmarks_score_a_profile():
    for path in (USER_FILES / "benchmarks").iterdir():
        card = score(path, system="h100-sxm", model="llama-3.1-8b", gpus=1)
        assert (card.warnings, part(card, "INFER_BATCH").readings > 0) == ((), True), path
