"""Calls vl-convert in a process of its own.

Its JavaScript engine reserves tens of gigabytes of addresses, and aborts the process if it cannot.
"""

import json
import resource
import signal
import subprocess
import sys
from functools import cache
from typing import Any

_PROGRAM = """
import json, sys, vl_convert
name, keywords = json.load(sys.stdin)
made = getattr(vl_convert, name)(**keywords)
sys.stdout.buffer.write(made.encode() if isinstance(made, str) else made)
"""


def convert(function: str, **keywords: Any) -> bytes:
    """What that function of vl-convert returns, for the Vega-Lite that Altair writes.

    Raises:
        OSError: It failed. The message is one line.
    """
    from altair import SCHEMA_VERSION

    keywords["vl_version"] = ".".join(SCHEMA_VERSION.split(".")[:2])
    call = json.dumps([function, keywords]).encode()
    try:
        # -P keeps the modules of the working folder out.
        done = subprocess.run(
            [sys.executable, "-P", "-c", _PROGRAM], input=call, capture_output=True
        )
    except OSError as error:
        raise OSError(f"the renderer cannot start: {error.strerror}") from None
    if done.returncode:
        raise OSError(f"the renderer failed: {_cause(done)}")
    return done.stdout


@cache
def runtime_script() -> str:
    """Vega, Vega-Lite and Vega-Embed, which a page needs to draw a chart."""
    return convert("javascript_bundle").decode()


def _cause(done: "subprocess.CompletedProcess[bytes]") -> str:
    if done.returncode > 0:
        lines = done.stderr.decode(errors="replace").splitlines()
        unindented = [line for line in lines if line[:1].strip()]
        return unindented[-1] if unindented else f"status {done.returncode}"
    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    if limit != resource.RLIM_INFINITY:
        return f"it needs more virtual memory than ulimit -v {limit // 1024} allows"
    return signal.strsignal(-done.returncode) or f"signal {-done.returncode}"
