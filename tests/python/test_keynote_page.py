"""The keynote's page and notebook say what the study gives."""

import re
import runpy
import sys
from pathlib import Path

import nbclient
import nbformat

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs" / "keynote.md").read_text()


def test_the_page_has_the_studys_numbers(capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["keynote.py"])
    script = runpy.run_path(str(ROOT / "examples" / "keynote.py"))
    printed = list(filter(None, capsys.readouterr().out.splitlines()))
    assert [line for line in PAGE.splitlines() if line.startswith("|")] == printed

    rows = {row.id: row for row in script["keynote"].rows}
    ratio = {name: f"{row.simulated:.0f}" for name, row in rows.items()}
    gb200, h200 = rows["keynote"].of.point, rows["keynote"].over.point

    def cells(start):
        return [line.strip("| ").split(" | ") for line in printed if line.startswith(f"| {start}")]

    ring = cells("Collective algorithm | ring")[0]
    prose = " ".join(PAGE.split())
    for sentence in (
        f"the ratio is {ratio['keynote']}, or {ratio['same-precision']} at equal precision, "
        f"and GB200 gives {gb200.output_tok_s_per_gpu:.0f} tokens/s/GPU",
        f"GB200 reaches {rows['disaggregated'].of.throughput:.0f}, and the ratios are "
        f"{ratio['keynote-disaggregated']} and {ratio['same-precision-disaggregated']}.",
        f"falls to {ratio['best-layout']}, or {ratio['disaggregated']} when",
        f"Short prompts give {ratio['short-prompts']}.",
        f"H200 gives {h200.output_tok_s_per_gpu:.1f} tokens/s/GPU and our H100 "
        f"{rows['h100-baseline'].over.throughput:.1f}.",
        f"is {gb200.low_output_tok_s_per_gpu:.0f} to {gb200.high_output_tok_s_per_gpu:.0f}.",
        f"Prompts alone take {cells('all |')[0][-1]} of",
        f"reaches only {float(cells('`keynote`')[-1][2].split()[0]):.0f} tokens/s/GPU",
        f"above, the ratio is {float(cells('`short-prompts`')[-1][1]):.0f},",
        f"the first drop is {re.search('[0-9]+%', cells('6.4')[0][2])[0]},",
        f"a ratio of {float(ring[-1]):.0f} with GB200 unchanged, but leaves H200 at {ring[-2]} ",
    ):
        assert sentence in prose
    sweeps = (ROOT / "docs" / "images" / "keynote-assumptions.svg").read_text()
    assert f">{rows['keynote'].simulated:.1f}x, assumed<" in sweeps


def test_the_notebook_runs_and_is_stored_without_outputs(tmp_path):
    notebook = nbformat.read(ROOT / "examples" / "keynote.ipynb", as_version=4)
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code)

    nbclient.execute(notebook, cwd=str(tmp_path), timeout=120)

    assert all(cell.outputs for cell in code)
    assert "same-precision" in code[0].outputs[0].data["text/html"]
    assert "ring: " in "".join(output.text for output in code[-1].outputs)
