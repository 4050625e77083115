"""Calls other programs, and keeps credentials out of jobs, logs and messages."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from llmsim._base.errors import InputError

_DATABASE = re.compile(r"LLMSIM_DB|PG[A-Z]+")
_SECRET = re.compile(r"TOKEN(?!IZER)|SECRET|PASSW|CREDENTIAL|_KEY|^LLMSIM_DB$", re.IGNORECASE)
_OF_A_CLOUD = re.compile(r"(AWS|TF)_")
_IN_A_URL = re.compile(r"(?<=://)([^\s/:@]*:)[^\s/]*@")
_SHORTEST_SECRET = 6  # Hiding a value such as `1` would garble a log.
_PATIENCE_S = 120


class ProgramError(InputError):
    """A program is missing, has refused, or does not answer."""


def client_environment() -> dict[str, str]:
    """For kubectl and OpenTofu, which need the cloud's credentials, and not the database's."""
    return {name: value for name, value in os.environ.items() if not _DATABASE.fullmatch(name)}


def job_environment() -> dict[str, str]:
    """For jobs, which need no credentials. Slurm would write them to its disks."""
    return {
        name: value
        for name, value in client_environment().items()
        if not (_SECRET.search(name) or _OF_A_CLOUD.match(name) or _IN_A_URL.search(value))
    }


def without_secrets(text: str) -> str:
    """With stars for the passwords of URLs, and for the values of variables that look secret."""
    secrets = [value for name, value in os.environ.items() if _SECRET.search(name)]
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "***") if len(secret) >= _SHORTEST_SECRET else text
    return _IN_A_URL.sub(r"\1***@", text)


def call(
    words: Sequence[str | Path], env: Mapping[str, str], given: str = "", cwd: Path | None = None
) -> str:
    """A program's output. It has a session of its own, so Ctrl-C does not cut it short."""
    try:
        done = subprocess.run(
            words,
            input=given,
            env=env,
            cwd=cwd,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_PATIENCE_S,
            start_new_session=True,
        )
    except FileNotFoundError:
        raise ProgramError(f"{words[0]} is not on the PATH, so nothing was run") from None
    except OSError as error:
        raise ProgramError(f"{words[0]} cannot be run: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise ProgramError(f"{words[0]} did not answer in {_PATIENCE_S} s") from None
    if done.returncode != 0:
        said = without_secrets(done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2]
        raise ProgramError(f"{words[0]} failed: {said or f'status {done.returncode}'}")
    return done.stdout


@contextmanager
def in_memory(text: str = "") -> Iterator[str]:
    """The path of a file that is on no disk, and that ends with this process."""
    with open(os.memfd_create("llmsim"), "w", encoding="utf-8") as file:  # noqa: PTH123
        file.write(text)
        file.flush()
        yield f"/proc/{os.getpid()}/fd/{file.fileno()}"
