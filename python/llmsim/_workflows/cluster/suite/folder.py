"""The folder of one run: what it was asked, its jobs and their logs. One process has it at once."""

import datetime
import fcntl
import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from llmsim._base.errors import InputError
from llmsim._base.keywords import PathLike, as_flag
from llmsim._workflows.cluster.suite.plan import NODE_NAME, SCHEDULERS

_SAVED = "run.json"
_VERSION = 1
_USUAL = "llmsim-run-"
_ID = re.compile(r"llmsim-[0-9a-f]{10}")
_KINDS = {"system": str, "gpus": int, "level": str, "on": str, "provision": str}


@dataclass
class Saved:
    """What a later process needs to resume the run, or to clean up after it."""

    question: dict[str, Any]
    id: str = field(default_factory=lambda: f"llmsim-{os.urandom(5).hex()}")
    """It names the run's jobs, so that no others are ever cancelled."""
    date: str = ""
    """On which jobs last ran."""
    cluster: str = ""
    """The scheduler's name for it: under Kubernetes, the context."""
    namespace: str = ""
    nodes: list[str] = field(default_factory=list)
    has_jobs: bool = False
    """Some may be queued or running."""
    has_resources: bool = False
    """The module may have made some."""
    finished: bool = False


class Folder:
    """A folder that is locked."""

    def __init__(self, path: Path, saved: Saved) -> None:
        self.path = path
        self.saved = saved
        self.clean_command = f"llmsim cluster run --clean {shlex.quote(str(path.absolute()))}"

    def save(self) -> None:
        """Write down `saved`."""
        self.write(_SAVED, json.dumps({"version": _VERSION, **asdict(self.saved)}, indent=2) + "\n")

    def write(self, name: str, text: str) -> Path:
        """Replace one of the run's own files, in one step."""
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.draft")
        with draft.open("w", encoding="utf-8", errors="surrogateescape") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        return draft.replace(path)

    def logs(self, job: str) -> Path:
        """Where a job has `0.log` and so on for its nodes, and `scheduler.log`."""
        return self.path / "logs" / job

    def make_way(self, job: str) -> None:
        """Give a job an empty folder, and keep the logs of its last try beside it."""
        logs = self.logs(job)
        if logs.exists():
            older = (logs.with_name(f"{job}.try{number}") for number in count(1))
            logs.rename(next(path for path in older if not path.exists()))
        logs.mkdir(parents=True)

    def note(self, job: str, news: str) -> None:
        """Add to what the scheduler says of a job."""
        with (self.logs(job) / "scheduler.log").open("a", encoding="utf-8") as file:
            print(news, file=file)


def usual_path(question: dict[str, Any]) -> Path:
    """The latest unfinished run of this question in the working folder, or a new one."""
    for path in sorted(Path().glob(f"{_USUAL}*"), reverse=True):
        with suppress(InputError):
            saved = _read(path, "--output")
            if saved.question == question and not saved.finished:
                return path
    stem = f"{_USUAL}{datetime.datetime.now():%Y%m%d-%H%M%S}"
    paths = (Path(f"{stem}-{number}" if number else stem) for number in count())
    return next(path for path in paths if not path.exists())


@contextmanager
def opened(given: PathLike, question: dict[str, Any] | None) -> Iterator[Folder]:
    """The folder of this question, made if need be. With no question, that of any earlier run."""
    flag, path = "--clean" if question is None else "--output", Path(given)
    is_new = question is not None and not os.path.lexists(path)
    try:
        if is_new:
            path.mkdir()
        lock = os.open(os.fspath(given), os.O_RDONLY | os.O_DIRECTORY)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"{flag}: cannot use the folder '{given}': {cause}") from None
    try:
        _lock(lock, f"{flag}: another llmsim is using '{path}'")
        if question is not None and not any(path.iterdir()):
            Folder(path, Saved(question)).save()
        saved = _read(path, flag)
        for key, value in (question or {}).items():
            if saved.question.get(key) != value:
                raise InputError(
                    f"{flag}: '{path}' holds a run with another {as_flag(key)}; name a new folder"
                )
        yield Folder(path, saved)
    finally:
        with suppress(OSError):  # A run that was refused leaves no folder.
            if is_new and list(path.iterdir()) == [path / _SAVED]:
                (path / _SAVED).unlink()
                path.rmdir()
        os.close(lock)


def _lock(descriptor: int, refusal: str) -> None:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(refusal) from None
    except OSError:
        pass  # Some clusters' file systems have no locks.


def _read(path: Path, flag: str) -> Saved:
    file = path / _SAVED
    if not file.is_file():
        advice = "; name a new or an empty folder" if flag == "--output" else ""
        raise InputError(f"{flag}: '{path}' is not the folder of a run{advice}")
    try:
        held = json.loads(file.read_bytes())
        if (version := held.pop("version")) != _VERSION:
            raise InputError(
                f"{file}: has version {version!r:.20}, and this llmsim reads {_VERSION}"
            )
        saved, usual = Saved(**held), vars(Saved({}))
        if (
            all(type(held[key]) is type(value) for key, value in usual.items())
            and all(type(saved.question[key]) is kind for key, kind in _KINDS.items())
            and saved.question["on"] in SCHEDULERS
            and _ID.fullmatch(saved.id)
            and all(map(NODE_NAME.fullmatch, saved.nodes))
        ):
            return saved
    except InputError:
        raise
    except (OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    raise InputError(f"{file}: is damaged, or cannot be read")
