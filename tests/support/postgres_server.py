"""A private PostgreSQL on loopback, from the programs of Debian's package."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg


def programs():
    """The folder of the newest server that is installed, or None."""
    found = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    initdb = max(found, key=lambda path: float(path.parts[-3]), default=shutil.which("initdb"))
    return initdb and Path(initdb).parent


@contextmanager
def running_server():
    """Yields a URL without a database. The server is stopped and its folder removed after."""
    password = secrets.token_hex(8)
    with tempfile.TemporaryDirectory(prefix="llmsim-postgres-") as name:
        folder = Path(name)
        (folder / "password").write_text(password)
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            options |= {"user": "nobody", "group": "nogroup", "extra_groups": []}
            for path in (folder, folder / "password"):
                shutil.chown(path, "nobody")
        initdb = "-D data -U tester --pwfile password -A scram-sha-256 -E UTF8 --no-locale -N"
        subprocess.run([programs() / "initdb", *initdb.split()], check=True, **options)
        port = free_port()
        flags = f"-D data -h 127.0.0.1 -p {port} -F -c unix_socket_directories="
        # The kernel stops the server even if the tests are killed.
        guard = ["setpriv", "--pdeathsig", "QUIT"] if shutil.which("setpriv") else []
        server = subprocess.Popen([*guard, programs() / "postgres", *flags.split()], **options)
        try:
            url = f"postgresql://tester:{password}@127.0.0.1:{port}"
            wait_for(server, url)
            yield url
        finally:
            server.send_signal(signal.SIGQUIT)
            server.wait()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(server, url):
    for _ in range(1200):
        assert server.poll() is None, "PostgreSQL has stopped"
        try:
            return psycopg.connect(f"{url}/postgres").close()
        except psycopg.OperationalError:
            time.sleep(0.05)
    raise TimeoutError("PostgreSQL does not answer")
