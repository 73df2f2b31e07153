"""Runs a script several times, and fails if every run leaves more blocks allocated."""

import gc
import sys

RUNS = 5

path = sys.argv[1]
with open(path, "rb") as file:
    source = file.read()

counts = [0] * RUNS
for run in range(RUNS):
    exec(compile(source, path, "exec"), {"__name__": "__main__", "__file__": path})
    sys._clear_type_cache()
    gc.collect()
    counts[run] = sys.getallocatedblocks()
    if run and counts[run] <= counts[run - 1]:
        sys.exit()
sys.exit(f"{path} leaks: {counts} blocks")
