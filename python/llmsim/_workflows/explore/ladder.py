"""The keynote's ladder under other assumptions."""

from collections.abc import Sequence
from dataclasses import replace

from llmsim._base.keywords import Progress
from llmsim._commands.asking import ask
from llmsim._commands.question import read_scenario
from llmsim._schema.question import Assumption
from llmsim._views.side import claims
from llmsim._workflows.explore.desk import lay_out
from llmsim._workflows.study.study import Study, study

STUDY = "keynote"
_FIRST_SIDE = "keynote-gb200"
_FILE = "rungs.yaml"
_LIMITS = {
    "max_ttft": ("First token within", ("3 s", "4 s", "7 s", "10 s", "20 s", "30 s")),
    "min_tok_s_per_user": ("Tokens/s per user, at least", ("5", "10", "15", "25", "30", "40")),
}


def ladder_assumptions() -> list[Assumption]:
    """The sides' limits and assumptions, then the projection's constants. Work for the desk."""
    lay_out({_FILE: f"{{version: 1, extends: {STUDY}, ladder: null, rows: []}}".encode()})
    side = read_scenario({"scenario": _FIRST_SIDE}, [])
    limits = (
        Assumption(f"scenario.{key}", title, side.keywords[key], "The keynote's", stops)
        for key, (title, stops) in _LIMITS.items()
    )
    return [each for each in (*limits, *side.assumptions, *study(_FILE).assumptions) if each.sweep]


def ladder(settings: Sequence[str], progress: Progress | None = None) -> Study:
    """The study's rungs, without its other rows and its distances. Work for the desk."""
    lay_out({_FILE: ask("rungs", {"name": STUDY}, []).result.encode()})
    rungs = study(_FILE, set=settings, progress=progress)
    return replace(rungs, ladder=tuple(claims(rungs)))
