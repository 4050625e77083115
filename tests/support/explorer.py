"""Starts `llmsim explore`, and drives its page in Debian's Chromium as a person would."""

import re
import select
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

PATIENCE_S = 45
FLAGS = ("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")

expect.set_options(timeout=1000 * PATIENCE_S)


@contextmanager
def serving(folder, **options):
    """The server's process, with its `url`. It is stopped by Ctrl-C."""
    with subprocess.Popen(
        [sys.executable, "-m", "llmsim", "explore", "--port", "0"],
        cwd=folder,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    ) as server:
        try:
            assert select.select([server.stdout], [], [], PATIENCE_S)[0], "the server is silent"
            server.url = re.search(r"http://\S+", server.stdout.readline())[0]
            yield server
            server.send_signal(signal.SIGINT)
            server.wait(PATIENCE_S)
        finally:
            server.kill()


@contextmanager
def chromium():
    """A window of a laptop's size, in which no name but the loopback address resolves."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        try:
            window = browser.new_context(viewport={"width": 1440, "height": 900})
            window.set_default_timeout(1000 * PATIENCE_S)
            yield window
        finally:
            browser.close()


def settle(page):
    """Waits until the whole page answers the fields that the server has heard of."""
    expect(page.locator("body")).to_have_attribute("data-done", "all")


def grab(page, key):
    """Presses on a slider's handle, and gives a function that drags it to a share of its track."""
    slider = page.locator(f".{key}-slider")
    slider.locator(".noUi-handle").hover()
    track = slider.locator(".noUi-base").bounding_box()
    page.mouse.down()
    return lambda share: page.mouse.move(track["x"] + share * track["width"], track["y"])
