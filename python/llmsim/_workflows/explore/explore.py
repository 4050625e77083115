"""The `explore` command."""

import socket
from importlib.util import find_spec
from typing import NoReturn

from llmsim._base.errors import InputError
from llmsim._base.keywords import Arguments
from llmsim._commands.asking import command
from llmsim._schema import keywords as signatures

_LOOPBACK = "127.0.0.1"
_USUAL_PORT = 8421
_LAST_PORT = 65535


@command(signatures.explore)
def explore(arguments: Arguments) -> NoReturn:
    port = _port(arguments.own["port"])
    if find_spec("panel") is None:
        raise InputError(
            "explore needs Panel; install llmsim with its extra, "
            "as in pip install '/path/to/llmsim[explore]'"
        )
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise InputError(
            f"--port: cannot listen on {_LOOPBACK}:{port} ({cause}); give another, or 0 for any"
        ) from None
    with listener:
        from llmsim._workflows.explore.server import serve

        serve(listener)


def _port(given: object) -> int:
    text = str(_USUAL_PORT if given is None else given).strip()
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) <= _LAST_PORT):
        raise InputError(f"--port: must be a whole number from 0 to {_LAST_PORT}, not {text!r:.60}")
    return int(text)
