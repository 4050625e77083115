"""The `hardware` command."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from llmsim import _core
from llmsim._base.frames import to_frame
from llmsim._base.keywords import Keywords, PathLike, Settings
from llmsim._commands.question import read_question

if TYPE_CHECKING:
    import pandas

_CATALOGUE_BASELINE = "h100-sxm"


@dataclass(frozen=True)
class HardwareRow:
    """One GPU's datasheet. A `_ratio` is the figure over the baseline's. None is unknown."""

    system: str
    price_estimated: bool
    """No purchase price is public, so the figures with dollars rest on an estimate."""
    bf16_tflops: float
    """Dense. A GPU without a format counts with the next wider one that it has."""
    bf16_tflops_ratio: float | None
    int8_tflops: float
    int8_tflops_ratio: float | None
    fp8_tflops: float
    fp8_tflops_ratio: float | None
    fp6_tflops: float
    fp6_tflops_ratio: float | None
    fp4_tflops: float
    fp4_tflops_ratio: float | None
    hbm_gb: float
    hbm_gb_ratio: float | None
    hbm_tb_per_s: float
    hbm_tb_per_s_ratio: float | None
    scale_up_gb_per_s: float
    """For one GPU, in one direction."""
    scale_up_gb_per_s_ratio: float | None
    scale_up_gpus: float
    scale_up_gpus_ratio: float | None
    bf16_flop_bits_per_byte: float
    """FLOPS x bits / HBM bandwidth."""
    bf16_flop_bits_per_byte_ratio: float | None
    int8_flop_bits_per_byte: float
    int8_flop_bits_per_byte_ratio: float | None
    fp8_flop_bits_per_byte: float
    fp8_flop_bits_per_byte_ratio: float | None
    fp6_flop_bits_per_byte: float
    fp6_flop_bits_per_byte_ratio: float | None
    fp4_flop_bits_per_byte: float
    fp4_flop_bits_per_byte_ratio: float | None
    tdp_w: float | None
    tdp_w_ratio: float | None
    die_area_mm2: float | None
    die_area_mm2_ratio: float | None
    usd_per_gpu_hour: float | None
    usd_per_gpu_hour_ratio: float | None
    tflops_per_w: float | None
    """At the table's `precision`, as are those per area and dollar."""
    tflops_per_w_ratio: float | None
    tflops_per_mm2: float | None
    tflops_per_mm2_ratio: float | None
    tflops_per_usd_hour: float | None
    tflops_per_usd_hour_ratio: float | None


@dataclass(frozen=True)
class Hardware:
    """Systems side by side."""

    baseline: str
    baseline_price_estimated: bool
    """If so, every ratio with dollars rests on an estimate."""
    precision: str
    """Of the FLOPS per watt, area and dollar."""
    rows: tuple[HardwareRow, ...] = field(repr=False)

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each system. A missing figure is NaN."""
        return to_frame(map(vars, self.rows), HardwareRow)

    def _repr_html_(self) -> str:
        from llmsim._views.blocks import to_html
        from llmsim._views.reports.hardware import hardware_report

        return to_html(hardware_report(self), chart_svg="")


def hardware(
    system: PathLike | Iterable[PathLike] | None = None,
    *,
    scenario: PathLike | None = None,
    baseline: PathLike | None = None,
    precision: str | None = None,
    owner: PathLike | None = None,
    set: Settings | None = None,
    save_scenario: PathLike | None = None,
) -> Hardware:
    """Compare datasheets: FLOPS and bandwidth, and FLOPS per watt, area and dollar.

    Args:
        system: One or several, each a catalogue name or a path; if none, the whole catalogue.
        baseline: What the ratios are to: the first system or, for the catalogue, `h100-sxm`.
        precision: Of the FLOPS per watt, area and dollar; `"bf16"` if left out.
        owner: Whose costs apply: one of `owner_names()`, or a path.
        set: Changes to every system and the baseline, as in `{"costs.life": "4y"}`.
        scenario: One of `scenario_names()` or a path, for the keywords that are left out.
        save_scenario: A YAML file in which to save the question.

    Raises:
        InputError: An argument or a file cannot be used.
    """
    if isinstance(system, Iterable) and not isinstance(system, str):
        system = list(system) or None
    question = read_question("hardware", locals())
    defaults: Keywords = {}
    if "system" not in question.keywords:
        defaults = {"system": _core.system_names(), "baseline": _CATALOGUE_BASELINE}
    if "seq_len" in question.keywords:  # A training scenario's precision is another thing.
        defaults["precision"] = "bf16"
    answer = _core.hardware(defaults | question.given, question.given_settings)
    question.save()
    keywords = defaults | question.keywords
    rows = tuple(HardwareRow(**row) for row in answer.pop("rows"))
    base = rows[0]
    if "baseline" in keywords:
        (base,) = datasheets(
            keywords | {"system": keywords["baseline"]}, question.settings
        ).values()
    return Hardware(**answer, baseline_price_estimated=base.price_estimated, rows=rows)


def datasheets(
    keywords: Mapping[str, str | list[str]], settings: list[tuple[str, str]]
) -> dict[str, HardwareRow]:
    """The systems of any command's question, by the name or path that gave each."""
    given = keywords["system"]
    references = [given] if isinstance(given, str) else given
    question = {key: keywords[key] for key in ("system", "owner") if key in keywords}
    of_systems = [pair for pair in settings if not pair[0].startswith(("model.", "engine."))]
    rows = _core.hardware(question, of_systems)["rows"]
    return {name: HardwareRow(**row) for name, row in zip(references, rows, strict=True)}
