"""Serves the views to this machine's browsers, and to no other site's pages."""

import asyncio
import logging
import os
import re
import signal
import socket
import sys
import threading
import webbrowser
from functools import partial
from typing import Any, NoReturn

from bokeh.server.tornado import BokehTornado
from panel.io.application import build_applications
from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop
from tornado.web import ErrorHandler, OutputTransform

from llmsim._base.errors import InputError
from llmsim._workflows.explore.desk import Desk, open_desk
from llmsim._workflows.explore.frontier_page import FrontierPage
from llmsim._workflows.explore.ladder import ladder_assumptions
from llmsim._workflows.explore.ladder_page import LadderPage
from llmsim._workflows.explore.uploads import MOST_BYTES

# Panel's other routes, one of which finds files by a module's name, stay shut.
_ROUTES = re.compile(
    r"/(keynote)?|(/keynote)?/ws|/favicon\.ico|/static(/[\w@^-][\w@^%.-]*)+", re.ASCII
)
_MOST_HEADER_BYTES = 32 * 1024
# Vega compiles its expressions, and Panel loads its components as blobs.
_POLICY = (
    "default-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; "
    "script-src 'self' blob: 'unsafe-inline' 'unsafe-eval'"
)


class _Guarded(BokehTornado):  # type: ignore[misc]
    """Judges each request before any handler sees it."""

    def find_handler(self, request: Any, **keywords: Any) -> Any:
        if status := self._refusal(request):
            return self.get_handler_delegate(request, ErrorHandler, {"status_code": status})
        return super().find_handler(request, **keywords)

    def _refusal(self, request: Any) -> int | None:
        # Another site can point a name of its own at this address, but then sends that name.
        headers, host = request.headers, request.headers.get("Host", "").lower()
        if host not in self.settings["hosts"]:
            return 403
        if headers.get("Origin", f"http://{host}") != f"http://{host}":
            return 403
        foreign = headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        if foreign and headers.get("Sec-Fetch-Dest") != "document":  # A link may be followed.
            return 403
        if request.method != "GET":
            return 405
        return None if _ROUTES.fullmatch(request.path) else 404


class _Policy(OutputTransform):  # type: ignore[misc]
    def transform_first_chunk(self, status: int, headers: Any, chunk: bytes, _: bool) -> Any:
        headers["Content-Security-Policy"] = _POLICY
        return status, headers, chunk


def serve(listener: socket.socket) -> NoReturn:
    """Answer on a socket of the loopback address, until Ctrl-C."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        raise InputError("explore cannot run in a notebook; run llmsim explore in a terminal")
    # A refused request is no news to the person at the terminal.
    logging.getLogger("tornado.access").setLevel(logging.ERROR)
    with open_desk() as desk:
        asyncio.run(_answer(listener, desk))
    raise SystemExit(128 + signal.SIGTERM)


async def _answer(listener: socket.socket, desk: Desk) -> None:
    """Returns at SIGTERM, so that the desk is cleared."""
    address, port = listener.getsockname()
    names = (address, "localhost")
    hosts = [f"{name}:{port}" for name in names]
    assumptions = await desk.do(ladder_assumptions)
    pages = {
        "/": lambda: FrontierPage(desk).template,
        "/keynote": lambda: LadderPage(desk, assumptions).template,
    }
    application = _Guarded(
        build_applications(pages, title="llmsim", location=False),
        hosts=[*hosts, *(names if port == 80 else ())],  # A browser leaves that port unsaid.
        extra_websocket_origins=hosts,
        transforms=[_Policy],
        include_cookies=[],
        websocket_max_message_size_bytes=2 * MOST_BYTES,  # An upload travels as base 64.
    )
    application.initialize(IOLoop.current())
    application.start()
    server = HTTPServer(application, max_header_size=_MOST_HEADER_BYTES, max_body_size=1)
    listener.setblocking(False)
    server.add_socket(listener)
    ended = asyncio.Event()
    if threading.current_thread() is threading.main_thread():
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, ended.set)
    _announce(f"http://{hosts[0]}/")
    try:
        await ended.wait()
    finally:
        server.stop()
        application.stop()


def _announce(url: str) -> None:
    print(f"The explorer is at {url} until Ctrl-C.", flush=True)
    # Without a desktop, Python would start a text browser in this terminal.
    if sys.stdout.isatty() and {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        threading.Thread(target=partial(webbrowser.open, url), daemon=True).start()
