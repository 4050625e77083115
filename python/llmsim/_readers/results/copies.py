"""Works out the bandwidth of one copy from a test of nvbandwidth."""

import re
import statistics

from llmsim._readers.results.nvbandwidth import BandwidthLog, BandwidthTest

# A copy's bandwidth counts each byte once, as `bytes` does in a table of copies.
_OPERATIONS = {
    r"device_to_device_memcpy_(read|write)_(ce|sm)": "peer_copy",
    r"device_local_copy(_sm)?": "hbm_copy",
    r"device_local_read_sm": "hbm_read",
}
# Tests in which one GPU's link is full, by the test that fills it from one peer.
_FULL_LINK = {
    "device_to_device_memcpy_write_ce": "all_to_one_write_ce",
    "device_to_device_memcpy_read_ce": "one_to_all_read_ce",
    "device_to_device_memcpy_write_sm": "all_to_one_write_sm",
    "device_to_device_memcpy_read_sm": "one_to_all_read_sm",
}
_WHOLE_WITHIN = 0.25


def operation_of(test: BandwidthTest) -> str | None:
    """The `op` that predicts this test, if any does."""
    return next((op for name, op in _OPERATIONS.items() if re.fullmatch(name, test.name)), None)


def listed_gpus(log: BandwidthLog) -> int | None:
    """The GPU count that the device list or a matrix shows."""
    return max([max(log.gpus, default=-1) + 1, *(test.columns for test in log.tests)]) or None


def implied_gpus(log: BandwidthLog) -> int | None:
    """The GPU count that the sums imply.

    Through a switch one peer fills a link, so a sum over n (n - 1) pairs is n - 1 times a sum over
    n full links. Without a switch the ratio is 1 at any count, and tells nothing.
    """
    totals = {test.name: test.total for test in log.tests if test.total}
    ratios = [totals[a] / totals[b] for a, b in _FULL_LINK.items() if a in totals and b in totals]
    if not ratios:
        return None
    peers = statistics.median(ratios)
    return round(peers) + 1 if peers > 1.5 and abs(peers - round(peers)) <= _WHOLE_WITHIN else None


def bandwidth_gb_s(test: BandwidthTest, gpus: int | None) -> float | None:
    """The median of the matrix, or else the mean that the sum gives on this many GPUs."""
    if test.cells:
        return statistics.median(test.cells.values())
    if not (test.total and gpus):
        return None
    copies = gpus * (gpus - 1) if operation_of(test) == "peer_copy" else gpus
    return test.total / copies if copies else None
