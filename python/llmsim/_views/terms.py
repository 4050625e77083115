"""The limits and the owner under which a verdict holds, and the owners who would overturn it."""

from collections.abc import Iterable

from llmsim._base.wording import duration
from llmsim._schema.question import OwnerFlip


def limits_text(max_ttft_ms: float | None, min_tok_s_per_user: float | None = None) -> str:
    """As in `TTFT within 30.0 s and 20 tok/s/user or more`."""
    ttft = "no limit on TTFT" if max_ttft_ms is None else f"TTFT within {duration(max_ttft_ms)}"
    return f"{ttft} and {min_tok_s_per_user:g} tok/s/user or more" if min_tok_s_per_user else ttft


def flips_text(flips: Iterable[OwnerFlip], *, ways: bool = True, scope: str = "") -> str:
    """A sentence for each other choice, with a space before it."""
    owners: dict[str, list[str]] = {}
    for flip in flips:
        choice = {
            "own": f"owning {flip.system}",
            "rent": f"renting {flip.system}",
            "api": "the API",
        }
        owners.setdefault(choice[flip.way] if ways else flip.system, []).append(flip.owner)
    return "".join(
        f" With --owner {' or '.join(names)}, {choice} is cheapest{scope}."
        for choice, names in owners.items()
    )
