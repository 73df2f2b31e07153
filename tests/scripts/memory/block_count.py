# Profilers keep tables beside the heap, whose release must not lower the count of blocks.
import _lsprof
import _tracemalloc
import sys


def work():
    return [0]


def profile():
    profiler = _lsprof.Profiler()
    profiler.enable()
    work()
    profiler.disable()


def trace_memory():
    _tracemalloc.start()
    work()
    _tracemalloc.stop()


for run in profile, trace_memory:
    run()
    before = sys.getallocatedblocks()
    for _ in range(500):
        run()
    print(run.__name__, sys.getallocatedblocks() > before - 100)
