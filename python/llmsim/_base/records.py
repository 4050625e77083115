"""What the classes of all results share."""

from collections.abc import Mapping
from typing import Any

CLASSES: dict[str, type["Record"]] = {}
"""By name, the class that the core gives a result: the last subclass of that name."""


class Record:
    """A result. Its fields are the keys of the JSON output."""

    __slots__ = ("_origin",)
    _origin: tuple[Mapping[str, Any], list[tuple[str, str]]]
    """The keywords and settings that gave it, if it may be asked about again."""

    def __init_subclass__(cls) -> None:
        if cls.__module__.startswith("llmsim."):
            CLASSES[cls.__name__] = cls
            cls.__doc__ = cls.__doc__ or cls.__bases__[0].__doc__
            # Where pickle looks for it.
            cls.__module__ = "llmsim.cluster" if ".cluster" in cls.__module__ else "llmsim"

    def __setstate__(self, state: Any) -> None:
        fields, slots = state if isinstance(state, tuple) else (state, {})
        for key, value in (fields | slots).items():
            object.__setattr__(self, key, value)  # The class is frozen.
