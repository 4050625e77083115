"""Starts and stops the tests' own servers."""

import subprocess
from contextlib import contextmanager


@contextmanager
def daemon(folder, *words):
    """Its output goes to a log in the folder."""
    with (folder / f"{words[0]}.log").open("a") as log:
        server = subprocess.Popen(words, cwd=folder, stdout=log, stderr=log)
    try:
        yield server
    finally:
        server.terminate()
        try:
            server.wait(3)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()


def output(*words, **options):
    """Empty if the program fails."""
    done = subprocess.run(words, capture_output=True, text=True, timeout=60, **options)
    return done.stdout if done.returncode == 0 else ""
