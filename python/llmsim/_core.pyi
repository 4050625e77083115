"""The C++ core. Commands take keywords as text and answer under the keys of the JSON output."""

from collections.abc import Callable
from typing import Any, TypeAlias

from llmsim._tables import CaseTable
from llmsim._trace import Trace

_Keywords: TypeAlias = dict[str, str | list[str]]
_Settings: TypeAlias = list[tuple[str, str]]
_Progress: TypeAlias = Callable[[float], object] | None

__version__: str

def model(keywords: _Keywords, settings: _Settings) -> dict[str, Any]: ...
def estimate(keywords: _Keywords, settings: _Settings, graph: bool) -> dict[str, Any]: ...
def frontier(keywords: _Keywords, settings: _Settings, progress: _Progress) -> dict[str, Any]: ...
def train(keywords: _Keywords, settings: _Settings, progress: _Progress) -> dict[str, Any]: ...
def study(name: str, settings: _Settings, progress: _Progress) -> dict[str, Any]: ...
def compare(keywords: _Keywords, settings: _Settings, progress: _Progress) -> dict[str, Any]: ...
def scenario(keywords: _Keywords, settings: _Settings) -> dict[str, Any]: ...
def scenario_text(keywords: _Keywords, settings: _Settings, folder: str) -> bytes: ...
def tco(keywords: _Keywords, settings: _Settings) -> dict[str, Any]: ...
def hardware(keywords: _Keywords, settings: _Settings) -> dict[str, Any]: ...
def plan(
    keywords: _Keywords, settings: _Settings, progress: _Progress, trace: Trace | None = None
) -> dict[str, Any]: ...
def replay(
    keywords: _Keywords, settings: _Settings, trace: Trace | None, progress: _Progress
) -> dict[str, Any]: ...
def summarize_trace(trace: Trace) -> dict[str, Any]: ...
def sensitivity(
    keywords: _Keywords, settings: _Settings, progress: _Progress
) -> dict[str, Any]: ...
def metrics_of(name: str, columns: tuple[str, ...]) -> list[str]: ...
def predict(
    table: CaseTable, keywords: _Keywords, settings: _Settings, progress: _Progress
) -> list[dict[str, Any]]: ...
def validate(
    tables: list[CaseTable], keywords: _Keywords, settings: _Settings, progress: _Progress
) -> dict[str, Any]: ...
def calibrate(
    tables: list[CaseTable],
    keywords: _Keywords,
    settings: _Settings,
    from_scratch: bool,
    progress: _Progress,
) -> dict[str, Any]: ...
def model_names() -> list[str]:
    """The names of the built-in models, sorted."""

def system_names() -> list[str]:
    """The names of the built-in systems, sorted."""

def engine_names() -> list[str]:
    """The names of the built-in engines, sorted."""

def scenario_names() -> list[str]:
    """The names of the built-in scenarios, sorted."""

def study_names() -> list[str]:
    """The names of the built-in studies, sorted."""

def owner_names() -> list[str]:
    """The names of the built-in owners, sorted."""
