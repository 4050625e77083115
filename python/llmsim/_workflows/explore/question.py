"""The fields of the frontier's view, as a call of `frontier`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.keywords import encode_settings
from llmsim._commands.asking import ask
from llmsim._workflows.explore.desk import Desk, lay_out
from llmsim._workflows.explore.fields import (
    Fields,
    check_option,
    check_setting,
    check_value,
    frontier_options,
)
from llmsim._workflows.explore.recipe import Recipe
from llmsim._workflows.explore.uploads import MARK

BANDWIDTH = "gpu.hbm_bandwidth"
PRICE = "costs.usd_per_gpu_hour"
CHANGED = "change"
"""The system that gets a copy with the settings. Without it they change every system."""
POINT = "point"
"""The place among the frontier's points of the one that was clicked."""
MOST_SYSTEMS = 6


class Question(NamedTuple):
    """One that reads only the catalogue and its own files."""

    recipe: Recipe
    uploaded: Mapping[str, bytes]

    def lay_out(self) -> None:
        """Put its files on the desk."""
        lay_out(self.uploaded)
        # Last, so that an upload cannot stand in for a system, whose keys may name paths.
        lay_out({name: text.encode() for name, text in self.recipe.written.items()})


def read_question(fields: Fields, desk: Desk) -> Question:
    """Work for the desk."""
    keywords: dict[str, Any] = {}
    uploaded: Mapping[str, bytes] = {}
    for key, option in frontier_options().items():
        if not (text := fields.get(key)):
            continue
        if key == "model" and text.startswith(MARK):
            keywords[key], uploaded = _uploaded(text, desk)
        elif values := check_option(option, text):
            if "|" not in option.metavar and option.choices:
                values = list(map(desk.built_in, values))
            keywords[key] = values if option.several else values[0]
    if not 0 < len(keywords.get("system", ())) <= MOST_SYSTEMS:
        raise InputError(f"--system: pick from 1 to {MOST_SYSTEMS}")
    if missing := [f"--{key}" for key in ("model", "isl", "osl") if key not in keywords]:
        raise InputError(f"a frontier needs {', '.join(missing)}")

    settings = [check_value(path, fields[path]) for path in (BANDWIDTH, PRICE) if path in fields]
    settings += map(check_setting, keywords.pop("set", ()))
    written = {}
    if changed := fields.get(CHANGED):
        check_option(frontier_options()["prefill_system"]._replace(key=CHANGED), changed)
        own = [each for each in settings if each.startswith(("gpu.", "system.", "costs."))]
        settings = [each for each in settings if each not in own]
        if own:
            text = _core.extended_system(changed, encode_settings(own), str(desk.home)).decode()
            written[f"{changed}-changed.yaml"] = text
            keywords["system"] += written
    keywords |= {"set": settings} if settings else {}
    return Question(Recipe("frontier", keywords, written), uploaded)


def _uploaded(key: str, desk: Desk) -> tuple[str, Mapping[str, bytes]]:
    upload = desk.uploads.get(key)
    if upload is None:
        raise InputError(
            "--model: this address names an uploaded file that the server does not hold; "
            "upload it again"
        )
    lay_out(upload.files)
    path = f"./{upload.name}"
    parent = ask("parent", {"file": path}, []).result
    if parent and parent.removeprefix("catalogue:") not in _core.model_names():
        raise InputError(
            f"{path}: extends: an upload may extend only a model of the list, not {parent!r:.60}"
        )
    return path, upload.files
