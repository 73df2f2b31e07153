"""Fills memory in several ways, and fails unless most of it then goes back to the system."""

import gc
import sys
import threading
import weakref

from resident import resident

SIZE = 120_000_000


def cycles():
    nodes = [[] for _ in range(SIZE // 100)]
    for node in nodes:
        node.append(node)
    return nodes


def in_thread():
    made = []
    thread = threading.Thread(target=lambda: made.extend(FILLERS["texts"]()))
    thread.start()
    thread.join()
    return made


def deep_calls(depth=SIZE // 150):
    return deep_calls(depth - 1) if depth else resident()


FILLERS = {
    "pairs": lambda: [(number, [None]) for number in range(SIZE // 120)],
    "cycles": cycles,
    "texts": lambda: ["x" * (2000 + number % 2) for number in range(SIZE // 2000)],
    "rows": lambda: [(number,) * 2000 for number in range(SIZE // 32000)],
    "names": lambda: [sys.intern(f"name{number}") for number in range(SIZE // 100)],
    "watched": lambda: [(item := {0}, weakref.ref(item)) for _ in range(SIZE // 320)],
    "thread": in_thread,
    "calls": deep_calls,
}

sys.setrecursionlimit(SIZE)
before = resident()
data = FILLERS[sys.argv[1]]()
peak = data if isinstance(data, int) else resident()
latecomer = bytearray(100_000)
del data
gc.collect()
after = resident()
print(f"{sys.argv[1]}: {before >> 20} MB, then {peak >> 20}, then {after >> 20}")
assert peak - before > SIZE / 3 and after - before < (peak - before) / 4
