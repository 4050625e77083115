"""Where every question is answered: one at a time, in a folder that holds only its own files.

So no name can mean a file of the user's, and a question runs with the very keywords that its page
shows.
"""

import asyncio
import shutil
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from llmsim._workflows.explore.uploads import Uploads

_Result = TypeVar("_Result")
# The model of a config.json is named after its folder.
_FOLDER = "uploaded-model"


class Desk:
    """What the pages of one server share."""

    def __init__(self, home: Path, folder: Path) -> None:
        self.home = home
        """The user's working folder, in which the commands that are shown may be run."""
        self.uploads = Uploads()
        self.closed = False
        self._folder = folder
        self._worker = ThreadPoolExecutor(1)
        self._taken: set[str] = set()
        with suppress(OSError):
            self._taken = {path.name.lower() for path in home.iterdir()}

    def built_in(self, name: str) -> str:
        """A catalogue name, marked if a file in the user's folder would win over it."""
        return f"catalogue:{name}" if name in self._taken else name

    async def do(self, work: Callable[[], _Result]) -> _Result:
        """Wait for the work's turn and its result. Files that it leaves are removed."""
        return await asyncio.wrap_future(self._worker.submit(self._tidily, work))

    def close(self) -> None:
        """Wait for the work in hand, which should heed `closed`."""
        self.closed = True
        self._worker.shutdown(cancel_futures=True)

    def _tidily(self, work: Callable[[], _Result]) -> _Result:
        try:
            return work()
        finally:
            for path in self._folder.iterdir():
                shutil.rmtree(path) if path.is_dir() else path.unlink()


@contextmanager
def open_desk() -> Iterator[Desk]:
    """A desk, whose folder is the process's working folder meanwhile."""
    home = Path.cwd()
    with TemporaryDirectory(prefix="llmsim-explore-") as scratch:
        desk = Desk(home, folder := Path(scratch, _FOLDER))
        folder.mkdir()
        with chdir(folder):
            try:
                yield desk
            finally:
                desk.close()


def lay_out(files: Mapping[str, bytes]) -> None:
    """Put files on the desk, from work that it does."""
    for name, content in files.items():
        Path(name).write_bytes(content)


@contextmanager
def heard() -> Iterator[list[str]]:
    """The warnings of the commands that run meanwhile."""
    said: list[str] = []

    def note(message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
        if category is UserWarning and str(message) not in said:
            said.append(str(message))

    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = note
        yield said
