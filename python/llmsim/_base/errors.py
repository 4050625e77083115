"""The two ways in which a question goes unanswered."""

from dataclasses import dataclass


class InputError(ValueError):
    """Input that cannot be used. The message names the flag or file, and what is allowed."""


@dataclass(frozen=True)
class Infeasible:
    """Why a well-formed question has no answer on one system."""

    system: str
    limit: str
    """What binds: `memory`, or a keyword such as `gpus`, `max_ttft` or `budget`."""
    reason: str
    """The figures that show it."""
    fix: str
    """The nearest change that gives an answer."""

    def __str__(self) -> str:
        return (
            f"nothing is feasible on {self.system} (limit: {self.limit}): "
            f"{self.reason.rstrip('.')}. Nearest fix: {self.fix.rstrip('.')}."
        )


class InfeasibleError(Exception):
    """Nothing is feasible on any system.

    `infeasible` has an entry for each system. `limit`, `reason` and `fix` are the first one's.
    """

    def __init__(self, first: Infeasible, *others: Infeasible) -> None:
        super().__init__(first, *others)
        self.infeasible = (first, *others)
        self.limit = first.limit
        self.reason = first.reason
        self.fix = first.fix

    def __str__(self) -> str:
        return "\n".join(map(str, self.infeasible))
