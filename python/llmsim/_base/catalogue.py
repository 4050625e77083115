"""The names that stand for a built-in file wherever a path is taken."""

from llmsim import _core


def engine_names() -> list[str]:
    """The names of the built-in engines, sorted."""
    return _core.engine_names()


def model_names() -> list[str]:
    """The names of the built-in models, sorted."""
    return _core.model_names()


def owner_names() -> list[str]:
    """The names of the built-in owners, sorted."""
    return _core.owner_names()


def scenario_names() -> list[str]:
    """The names of the built-in scenarios, sorted."""
    return _core.scenario_names()


def study_names() -> list[str]:
    """The names of the built-in studies, sorted."""
    return _core.study_names()


def system_names() -> list[str]:
    """The names of the built-in systems, sorted."""
    return _core.system_names()
