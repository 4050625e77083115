"""Writes the tables and charts of the README and the manual: `./dev generate`.

A page marks each place with `<!-- generated: NAME -->`, and its end with `<!-- end -->`.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import llmsim
from llmsim._base.wording import times
from llmsim._views.blocks import Table
from llmsim._views.reports import study as report
from llmsim._views.side import assumptions_table
from llmsim._workflows.study.searches import constant_sweeps

ROOT = Path(__file__).resolve().parents[1]
PAGES = ("README.md", "docs/studies.md", "docs/costs.md")
PLACE = re.compile(r"(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
CHARTS = ("distance", "frontiers", "tp", "assumptions", "map")


def markdown(table: Table | None) -> str:
    """The table and its note, without its title."""
    assert table is not None

    def line(cells: Iterable[str]) -> str:
        plain = (" ".join(cell.replace("-\n", "-").split()).replace("*", "\\*") for cell in cells)
        return f"| {' | '.join(plain)} |\n"

    rule = ("--:" if side == ">" else "---" for side in table.align)
    text = "".join(map(line, (table.headers, rule, *table.rows)))
    return text + (f"\n{table.note}\n".replace("*", "\\*") if table.note else "")


def constants_table(study: llmsim.Study) -> Table:
    """The ladder's projected ratios, with one constant changed."""
    rows = [
        (f"`{constant.title}`", constant.value, value, *(times(each.value or 0) for each in ratios))
        for constant, sweep in constant_sweeps(study)
        for value, ratios in sweep.items()
        if value != constant.value
    ]
    headers = ("constant", "used", "changed to", *study.ladder)
    return Table("", headers, "<" + ">" * (len(headers) - 1), rows)


def owners_table() -> Table:
    """What a GPU-hour costs each owner."""
    owners = llmsim.owner_names()
    rows = [
        (system, *(f"{llmsim.tco(system, owner=owner).usd_per_gpu_hour:.2f}" for owner in owners))
        for system in ("h100-sxm", "h200-sxm", "b200-sxm", "gb200-nvl72")
    ]
    return Table("", ("$/GPU-hour", *owners), "<" + ">" * len(owners), rows)


def paragraphs(study: llmsim.Study) -> str:
    """The study's notes."""
    return "".join(f"{note}\n\n" for note in study.notes).replace("$", "\\$")


def places(keynote: llmsim.Study, blackwell: llmsim.Study) -> dict[str, str]:
    """By name, the text of each place."""
    ladder, others = report.ladder_table(keynote), report.other_claims(keynote)
    assumed = [each for each in keynote.assumptions if not each.path.startswith("engine.")]
    mlperf = llmsim.study("mlperf")
    return {
        "headline": markdown(
            Table("", ladder.headers[:-1], ladder.align[:-1], [row[:-1] for row in ladder.rows])
        ),
        "ladder": markdown(replace(ladder, note="")),
        "distance": markdown(report.distance_table(keynote)),
        "constants": markdown(constants_table(keynote)),
        "claims": markdown(report.claims_table("", others, ""))
        + "\n"
        + "".join(f"- `{rows[0].id}`: {rows[0].cause}\n" for rows in others if rows[0].cause),
        "sides": markdown(report.sides_table(keynote)),
        "assumptions": markdown(assumptions_table(assumed)),
        "blackwell": paragraphs(blackwell)
        + "\n".join(f"### {t.title}\n\n{markdown(t)}" for t in report.side_tables(blackwell)),
        "mlperf": paragraphs(mlperf)
        + markdown(report.claims_table("", [[row] for row in mlperf.rows], "")),
        "factors": markdown(report.factors_table(mlperf)),
        "owners": markdown(owners_table()),
    }


def pages(keynote: llmsim.Study, blackwell: llmsim.Study) -> dict[Path, str]:
    """Each page as it should be."""
    texts = places(keynote, blackwell)

    def filled(page: Path) -> str:
        return PLACE.sub(lambda found: found[1] + texts[found[2]] + found[3], page.read_text())

    return {ROOT / name: filled(ROOT / name) for name in PAGES}


def main() -> None:
    """Rewrite the pages and their charts."""
    keynote = llmsim.study("keynote")
    for page, text in pages(keynote, llmsim.study("blackwell")).items():
        page.write_text(text)
    for kind in CHARTS:
        chart = keynote.plot(kind=kind)
        chart.config.aria = False  # A label for each mark would triple the file.
        chart.save(ROOT / "docs" / "images" / f"keynote-{kind}.svg")


if __name__ == "__main__":
    main()
