"""The searches' threads, as a whole process meets them."""

import os
import subprocess
import sys

import pytest

SEARCH = """
import os, threading
import llmsim

def search(threads=2):
    found = llmsim.frontier("qwen3-32b", "h200-sxm", isl=512, osl=64, gpus=4, threads=threads)
    return [point.output_tok_s_per_gpu for point in found.points]

def in_child(check):
    if (child := os.fork()) == 0:
        raise SystemExit(0 if check() else 1)
    assert os.waitpid(child, 0)[1] == 0

expected = search(1)
"""


def run(script):
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", SEARCH + script]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    return result.returncode, result.stderr


def test_more_threads_than_cores_give_the_same_answer_in_silence():
    assert run("assert search(4096) == expected") == (0, "")


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_a_child_forked_after_a_search_has_threads_of_its_own():
    script = """
for _ in range(3):
    assert search() == expected
    in_child(lambda: search() == expected and len(os.listdir("/proc/self/task")) > 1)
"""
    assert run(script) == (0, "")


def test_a_child_forked_during_another_threads_search_can_search():
    script = """
done = threading.Event()
def keep_searching():
    while not done.is_set():
        assert search() == expected
threading.Thread(target=keep_searching).start()
try:
    for _ in range(5):
        in_child(lambda: search() == expected)
finally:
    done.set()
"""
    assert run(script) == (0, "")
