"""Builds a long chain of each kind of object, and checks that it is freed, and also collected."""

import argparse
import gc
import sys
import warnings

import nests

# Each link of these makes use of all the others.
QUADRATIC = {"buffered stream", "alias's origin"}


def drop(name, length, in_cycle):
    holder = [nests.build(name, length)]
    if in_cycle:
        holder.append(holder)
        gc.collect()
    del holder
    if in_cycle:
        gc.collect()


def blocks_left(name, length):
    drop(name, 10, True)
    before = sys.getallocatedblocks()
    drop(name, length, False)
    left = sys.getallocatedblocks() - before
    drop(name, length, True)
    return max(left, sys.getallocatedblocks() - before)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--length", type=int, default=10_000_000)
parser.add_argument(
    "names", nargs="*", default=[*filter(lambda name: name not in QUADRATIC, nests.NESTS)]
)
options = parser.parse_args()

warnings.simplefilter("ignore")
gc.disable()
gc.freeze()
kept = [name for name in options.names if blocks_left(name, options.length) > 1000]
print(f"{len(options.names)} chains of {options.length}, {len(kept)} not freed", *kept)
sys.exit(bool(kept))
