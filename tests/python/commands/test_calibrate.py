"""`calibrate`, on rows that llmsim made under a changed constant."""

import pandas
import pytest

import llmsim

SLOW_HOST = "engine.serving.step_overhead=4ms"
QUESTION = "estimate --model qwen3-32b --system h200-sxm --isl 500 --osl 100 --concurrency 4 --tp 4"


@pytest.fixture
def rows(tmp_path, synthetic_rows):
    synthetic_rows(set=SLOW_HOST).to_csv(tmp_path / "rows.csv", index=False)
    return tmp_path / "rows.csv"


def test_a_changed_constant_is_found_again_and_carries_to_another_model(cli, rows):
    answer = cli.json("calibrate --output mine.yaml", rows)
    moved = {each["constant"]: each["after"] for each in answer["moved"]}
    value, unit = moved["serving.step_overhead"].split()
    assert (float(value), unit) == (pytest.approx(4, rel=0.1), "ms")
    assert len(moved) <= 3
    assert (cli.folder / "mine.yaml").read_text() == answer["files"][0]["text"]

    engines = ("vllm", f"vllm --set {SLOW_HOST}", "mine.yaml")
    shipped, truth, mine = (cli.json(f"{QUESTION} --engine {each}")["tpot_ms"] for each in engines)
    assert abs(mine - truth) < 0.15 * (truth - shipped)


def test_rows_that_agree_move_nothing(cli, synthetic_rows):
    synthetic_rows().to_csv(cli.folder / "rows.csv")
    assert llmsim.calibrate(synthetic_rows()).to_pandas().empty
    assert cli.output("calibrate rows.csv --format csv") == "engine,constant,scope,before,after\n"


def test_without_output_the_file_is_on_stdout_and_the_report_on_stderr(cli, rows):
    printed = cli.run("calibrate", rows)
    saved = cli.run("calibrate --output mine.yaml", rows)
    assert printed.stdout == (cli.folder / "mine.yaml").read_text()
    assert saved.stderr == ""
    for report in (printed.stderr, saved.stdout):
        assert all(said in report for said in ("serving.step_overhead", "before → after"))
        assert max(map(len, report.splitlines())) <= 100


def test_several_engines_need_a_folder(tmp_path, synthetic_rows):
    both = pandas.concat(synthetic_rows(engine, SLOW_HOST) for engine in ("vllm", "sglang"))
    with pytest.raises(llmsim.InputError, match="name a folder"):
        llmsim.calibrate(both, output=tmp_path / "one.yaml")
    llmsim.calibrate(both, output=tmp_path / "engines")
    names = {path.name for path in tmp_path.rglob("*.yaml")}
    assert names == {"vllm-calibrated.yaml", "sglang-calibrated.yaml"}


def test_no_file_that_the_fit_starts_from_is_replaced(tmp_path, rows):
    first, second = tmp_path / "it's first.yaml", tmp_path / "second.yaml"
    llmsim.calibrate(rows, output=first)
    llmsim.calibrate(rows, engine=first, output=second)
    for path in (rows, first, second):
        before = path.read_text()
        with pytest.raises(llmsim.InputError, match="name another file"):
            llmsim.calibrate(rows, engine=second, output=path)
        assert path.read_text() == before


def test_from_scratch_writes_the_catalogues_file(cli, rows):
    (cli.folder / "engines").mkdir()
    assert "the next build" in cli.output("calibrate --from-scratch --output engines", rows)
    assert "step_overhead" in (cli.folder / "engines" / "_fitted.yaml").read_text()
