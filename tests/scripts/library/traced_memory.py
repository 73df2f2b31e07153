"""tracemalloc: where blocks come from, and that freeing them is seen."""

import tracemalloc


def build():
    small = [[n] for n in range(20000)]
    large = bytes(5_000_000)
    return small, large


tracemalloc.start(2)
small, large = build()
print([frame.lineno for frame in tracemalloc.get_object_traceback(small[-1])])
print([frame.lineno for frame in tracemalloc.get_object_traceback(large)])
statistics = tracemalloc.take_snapshot().statistics("lineno")
print([(entry.traceback[0].lineno, entry.count >= 20000) for entry in statistics[:2]])
del small, large, statistics
current, peak = tracemalloc.get_traced_memory()
print(current < 500_000, peak > 6_000_000)
kept = build()
tracemalloc.stop()
print(tracemalloc.is_tracing(), tracemalloc.get_object_traceback(kept), len(kept[0]))
