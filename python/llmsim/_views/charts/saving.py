"""Saves a chart as HTML, SVG or PNG."""

from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from llmsim._base.errors import InputError, warn
from llmsim._base.files import check_destination, write_file
from llmsim._base.keywords import PathLike
from llmsim._base.ledger import ChartWarning, is_running

if TYPE_CHECKING:
    import altair

_Chart = TypeVar("_Chart", bound="altair.TopLevelMixin")
_SUFFIXES = (".svg", ".png", ".html")


def check_chart_file(destination: PathLike) -> Path:
    """The path, once it is known that a chart can be saved there."""
    if Path(destination).suffix.lower() not in _SUFFIXES:
        raise InputError(f"--plot: '{destination}' must end in .svg, .png or .html")
    return check_destination(destination, "--plot")


def draw_and_save(draw: Callable[[], _Chart], path: PathLike | None) -> _Chart:
    """The chart, saved if there is a path. That is checked first, since drawing may search.

    Inside a command, a chart that cannot be saved is only a warning, which spares the answer.
    """
    destination = None if path is None else check_chart_file(path)
    chart = draw()
    if destination is not None:
        try:
            write_file(destination, _rendered(chart, destination.suffix.lower()), "--plot")
        except (OSError, InputError) as error:
            if not is_running():
                raise
            cause = str(error).removeprefix("--plot: ")
            warn(f"--plot: no chart was saved; {cause}", ChartWarning)
    return chart


def render_svg(chart: "altair.TopLevelMixin") -> str:
    """For a notebook, the chart as SVG text, or else a paragraph on why there is none."""
    try:
        return _rendered(chart, ".svg").decode()
    except OSError as error:
        return f"<p>No chart: {escape(str(error))}</p>"


def _rendered(chart: "altair.TopLevelMixin", suffix: str) -> bytes:
    import altair as alt

    from llmsim._views.renderer import convert, runtime_script, script_json

    with alt.data_transformers.enable("default", max_rows=None):  # The data goes in the file.
        spec = chart.to_dict()
    if suffix == ".svg":
        return convert("vegalite_to_svg", vl_spec=spec)
    if suffix == ".png":
        return convert("vegalite_to_png", vl_spec=spec, scale=2)
    options = {"actions": {"export": True, "editor": False, "source": False}}
    return f"""<!DOCTYPE html>
<html><head><meta charset="utf-8"><script>{runtime_script()}</script></head>
<body><div id="vis"></div>
<script>vegaEmbed("#vis", {script_json(spec)}, {script_json(options)});</script>
</body></html>
""".encode()
