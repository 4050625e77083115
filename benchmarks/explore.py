"""Times the explorer in Chromium, from a slider's move until the new chart is painted.

Run it with `./dev bench explore`. The question is the README's, which the page opens with. Each
move starts from a page at rest. The CPU times, of all threads, tell how much of a slow redraw is
due to other work on the machine.
"""

import argparse
import statistics
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
from timing import describe_machine

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "support"))
from explorer import chromium, grab, serving, settle

TARGET_MS = 300
# Shares of each track, which all keep the question feasible.
MOVES = {
    "isl": (0.53, 0.47, 0.42, 0.53, 0.63, 0.68, 0.58),
    "osl": (0.59, 0.53, 0.47, 0.59, 0.71, 0.76, 0.65),
    "max_ttft": (0.55, 0.45, 0.73, 0.82, 0.73, 0.55, 0.64),
    "gpu-hbm_bandwidth": (0.28, 0.33, 0.38, 0.44, 0.49, 0.54, 0.49),
}
# A task that is posted from a frame's callback runs once that frame is painted.
WATCH = """() => {
  let moved;
  addEventListener("mousemove", (event) => (moved ??= event.timeStamp), { capture: true });
  window.redrawn = new Promise((resolve) => {
    const painted = () => resolve(performance.now() - moved);
    const drawn = () => moved && requestAnimationFrame(() => setTimeout(painted));
    document.querySelector("main .chart").addEventListener("drawn", drawn);
  });
}"""


def cpu_ms(processes):
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return 1000 * total


def redraws(page, key, groups):
    """For each move of a slider, its wall time, and the CPU time of each group of processes."""
    drag = grab(page, key)
    for share in MOVES[key]:
        page.evaluate(WATCH)
        before = [cpu_ms(group) for group in groups]
        drag(share)
        wall = page.evaluate("window.redrawn")
        yield wall, *(cpu_ms(group) - start for group, start in zip(groups, before, strict=True))
        settle(page)
        page.wait_for_timeout(300)  # For the last step's drawing.
    page.mouse.up()


def main():
    parser = argparse.ArgumentParser(prog="./dev bench explore", description=__doc__)
    parser.add_argument("--screenshot", metavar="PNG", help="save the page after the last move")
    arguments = parser.parse_args()
    walls = []
    with tempfile.TemporaryDirectory() as folder, serving(folder) as server, chromium() as window:
        page = window.new_page()
        page.goto(server.url)
        settle(page)
        page.wait_for_timeout(1000)
        browser = [p for p in psutil.Process().children(recursive=True) if "chrom" in p.name()]
        groups = ([psutil.Process(server.pid)], browser)
        print(
            f"{'slider':<18} {'median ms':>9} {'slowest':>8} {'server CPU':>11} {'browser CPU':>12}"
        )
        for key in MOVES:
            times, *cpus = zip(*redraws(page, key, groups), strict=True)
            walls += times
            middle, own, browsers = map(statistics.median, (times, *cpus))
            print(f"{key:<18} {middle:9.0f} {max(times):8.0f} {own:11.0f} {browsers:12.0f}")
        if arguments.screenshot:
            page.mouse.move(0, 0)
            page.reload()  # Which fits the axes to the last curves.
            settle(page)
            page.wait_for_timeout(1000)
            page.screenshot(path=arguments.screenshot)
    median = statistics.median(walls)
    print(f"A redraw takes {median:.0f} ms, and the aim is under {TARGET_MS}.")
    print(f"Median of {len(walls)} moves on {describe_machine()}.")
    return 0 if median < TARGET_MS else 1


if __name__ == "__main__":
    sys.exit(main())
