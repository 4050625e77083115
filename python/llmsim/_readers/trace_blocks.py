"""Settles how many tokens each of a trace's `hash_ids` stands for."""

from collections.abc import Sequence
from itertools import islice, product

from llmsim._base.errors import InputError

# Bailian's size and Mooncake's come first, for prompts so short that several sizes fit. Ids that
# seem to stand for more than 512 tokens more likely name only the start of a prompt.
_SIZES = (16, 512, 256, 128, 64, 32, 8, 4, 2, 1)
_SAMPLE_REQUESTS = 2000
_LEAST_SHARE = 0.9


def block_size(name: str, lengths: Sequence[int], counts: Sequence[int], given: int | None) -> int:
    """The `given` size, or else the one at which `counts` ids cover prompts of these `lengths`."""
    pairs = zip(lengths, counts, strict=True)
    most, length, count = min(
        (((length - 1) // (count - 1), length, count) for length, count in pairs if count > 1),
        default=(max(given or 0, *_SIZES), 0, 0),
    )
    if given is not None:
        if given > most:
            raise InputError(
                f"{name}: hash_ids: a prompt of {length:,} tokens has {count:,} ids, which is too "
                f"many for --hash-block-size {given}"
            )
        return given
    named = (pair for pair in zip(lengths, counts, strict=True) if pair[1])
    sample = list(islice(named, _SAMPLE_REQUESTS))
    # A last block that is not full may have an id, or none. An unusual size is the last resort.
    for sizes, rounds_up in product((_SIZES, (most,)), (True, False)):
        for size in (size for size in sizes if 0 < size <= min(most, max(_SIZES))):
            fits = sum((tokens + rounds_up * (size - 1)) // size == ids for tokens, ids in sample)
            if fits >= _LEAST_SHARE * len(sample):
                return size
    raise InputError(
        f"{name}: hash_ids: no one size of block fits the lengths of the prompts; give the tokens "
        "that an id stands for with --hash-block-size"
    )
