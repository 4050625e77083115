"""Opens files as text, packed or not, with `\\n` for every line ending."""

import importlib
import io
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from llmsim._base.errors import InputError

MOST_FILE_BYTES = 256 << 20
PIECE = 1 << 16
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
# Up to an aligned pair of ASCII bytes, which ends a character in each of those encodings.
_WHOLE_CHARACTERS = re.compile(rb"(?:..)*[\0-\x7f]{2}", re.DOTALL)
_TEXT = re.compile(r"\s*|(?=.*?[ -~]{2})[^\0]*", re.DOTALL)  # Some ASCII, and no zero byte.
_LEAST_PIPED = 4096  # A pipe may give no more than this at first.

# By its first bytes, the module that unpacks a file.
_PACKINGS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ\0": "lzma"}
_OTHER_FILES = {
    b"\x28\xb5\x2f\xfd": "is packed with zstd; unpack it with zstd -d, or use gzip, bzip2 or xz",
    b"PAR1": "is a Parquet file; save it as CSV",
}


def read_text(path: Path) -> str:
    """A file in UTF-8, UTF-16 or Windows-1252."""
    with open_seekable(path) as text:
        return text.read()


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """For one pass over a file of any size. Its opening decides its encoding."""
    with _open(path) as file:
        opening = file.peek()
        encoding = _encoding(path, opening, cut=len(opening) >= _LEAST_PIPED)
        with io.TextIOWrapper(file, encoding, errors="replace") as text:
            yield text


@contextmanager
def open_seekable(path: Path) -> Iterator[IO[str]]:
    """For several passes. The first piece that is not plain ASCII decides the encoding."""
    with _open(path) as file, ExitStack() as stack:
        kept: IO[bytes] = file
        if not path.is_file():  # A pipe can be read only once.
            from tempfile import SpooledTemporaryFile

            kept = stack.enter_context(SpooledTemporaryFile(16 * PIECE))
        size, sample = 0, b""
        while piece := file.read(PIECE):
            if max(size := size + len(piece), os.fstat(file.fileno()).st_size) > MOST_FILE_BYTES:
                raise InputError(f"{path}: is over {MOST_FILE_BYTES >> 20} MiB; split it")
            if _is_plain(sample):
                sample = sample[-PIECE:] + piece
            elif len(sample) < 3 * PIECE:
                sample += piece
            if kept is not file:
                kept.write(piece)
        kept.seek(0)
        encoding = _encoding(path, sample, cut=len(sample) % PIECE == 0)
        with io.TextIOWrapper(kept, encoding, errors="replace") as text:
            yield text


@contextmanager
def _open(path: Path) -> Iterator["io.BufferedReader[io.FileIO]"]:
    try:
        file = io.BufferedReader(io.FileIO(path), PIECE)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', error)}") from None
    broken: tuple[type[Exception], ...] = ()
    try:
        with file, ExitStack() as stack:
            start = file.peek()
            if packing := next((m for mark, m in _PACKINGS.items() if start.startswith(mark)), ""):
                import lzma
                import zlib

                broken = (EOFError, zlib.error, lzma.LZMAError)
                unpacked = importlib.import_module(packing).open(file)
                file = stack.enter_context(io.BufferedReader(unpacked, PIECE))
            for mark, problem in _OTHER_FILES.items():
                if file.peek().startswith(mark):
                    raise InputError(f"{path}: {problem}")
            yield file
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from None
    except broken as error:
        raise InputError(f"{path}: cannot be unpacked: {error}") from None


def _is_plain(content: bytes) -> bool:
    return content.isascii() and b"\0" not in content


def _encoding(path: Path, sample: bytes, cut: bool) -> str:
    if _is_plain(sample):  # The library takes longer to load than most files do to read.
        return "utf_8"
    from charset_normalizer import from_bytes

    if cut and (whole := _WHOLE_CHARACTERS.match(sample)):
        sample = whole[0]
    # Its own ranking is made for prose, and takes short tables for Chinese in UTF-16.
    fitting = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=99, preemptive_behaviour=False)
    texts = [m for top in fitting for m in (top, *top.submatch) if _TEXT.fullmatch(str(m))]
    if not texts:
        raise InputError(
            f"{path}: is not a text file; unpack an archive, and save a workbook as CSV"
        )
    best = max(texts, key=lambda match: _ascii_share(str(match)))
    return "utf_8_sig" if best.encoding == "utf_8" else best.encoding


def _ascii_share(text: str) -> float:
    return len(text.encode("ascii", "ignore")) / max(1, len(text))
