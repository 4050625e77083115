"""Output files, which are checked before the work and replaced in one step after it.

None may be a file that the command reads, or another of its outputs.
"""

import os
from pathlib import Path

from llmsim._base.errors import InputError
from llmsim._base.keywords import PathLike
from llmsim._base.ledger import current_ledger


def check_destination(destination: PathLike, flag: str) -> Path:
    """The path, once it is known that a file can be written there."""
    path = Path(destination)
    try:
        if path.is_dir():
            raise InputError(f"{flag}: '{path}' is a folder; name a file")
        if not path.parent.is_dir():
            raise InputError(f"{flag}: the folder '{path.parent}' does not exist")
    except OSError as error:
        raise _cannot_write(path, flag, error.strerror) from None
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise _cannot_write(path, flag, "Permission denied")
    current_ledger().claim(path, flag)
    return path


def check_spared(path: Path, flag: str) -> None:
    """Refuse an input as a file that another program writes, and that the command may then read."""
    current_ledger().claim(path, flag)
    current_ledger().release(path, flag)


def make_folder(destination: PathLike, flag: str) -> Path:
    """The path, once a folder is there. Its parent must exist."""
    path = Path(destination)
    try:
        path.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"{flag}: cannot make the folder '{path}': {error.strerror}") from None
    return path


def write_file(path: Path, content: bytes, flag: str) -> None:
    """Write all of `content` or leave the file as it was. Links and permissions are kept."""
    current_ledger().claim(path, flag)
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # A pipe or a device, such as /dev/stdout, must stay one.
        else:
            _replace(path.resolve(), content)
    except OSError as error:
        raise _cannot_write(path, flag, error.strerror) from None


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".llmsim-{os.urandom(8).hex()}")
    try:
        draft.write_bytes(content)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _cannot_write(path: Path, flag: str, cause: str | None) -> InputError:
    return InputError(f"{flag}: cannot write '{path}': {cause}")
