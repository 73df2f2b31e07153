"""Times single operations, in nanoseconds of CPU each.

sweep.py [PATTERN]             print this interpreter's times
sweep.py PATTERN OTHER_PYTHON  print how many times as fast this one is, worst first

Each file in sweep/ has a SETUP for a size n, SCALING statements that run at a small and a large n,
and SINGLE ones that run at the small.
"""

import pathlib
import re
import runpy
import subprocess
import sys
import time

SMALL, LARGE = 6, 20000
SHORTEST_RUN = 0.01


def measure(statement: str, variables: dict[str, object]) -> float:
    """The best of three runs, each long enough to time."""
    scope = dict(variables)
    exec(f"def run(times):\n for _ in range(times):\n  {statement}", scope)
    run = scope["run"]
    assert callable(run)

    def seconds(times: int) -> float:
        start = time.process_time()
        run(times)
        return time.process_time() - start

    times = 1
    while seconds(times) < SHORTEST_RUN:
        times *= 3
    return min(seconds(times) for _ in range(3)) / times * 1e9


def measure_topic(path: pathlib.Path, pattern: str) -> dict[str, float]:
    topic = runpy.run_path(str(path))
    scaling = topic["SCALING"]
    results = {}
    for size, statements in ((SMALL, scaling + topic["SINGLE"]), (LARGE, scaling)):
        variables: dict[str, object] = {"n": size, "__name__": "sweep"}
        exec(topic["SETUP"], variables)
        for statement in filter(None, statements.splitlines()):
            label = f"{path.stem:11}n={size:<6}{statement}"
            if re.search(pattern, label):
                results[label] = measure(statement, variables)
    return results


def main(pattern: str = "", other: str = "") -> None:
    ours: dict[str, float] = {}
    for path in sorted(pathlib.Path(__file__).with_suffix("").glob("*.py")):
        ours |= measure_topic(path, pattern)
    if not other:
        for label, nanoseconds in ours.items():
            print(f"{nanoseconds:12.1f} {label}")
        return
    output = subprocess.check_output([other, __file__, pattern], text=True)
    theirs = [float(line.split()[0]) for line in output.splitlines()]
    rows = sorted((their / our, our, label) for their, (label, our) in zip(theirs, ours.items()))
    for ratio, nanoseconds, label in rows:
        print(f"{ratio:6.2f}x {nanoseconds:12.1f} {label}")


main(*sys.argv[1:])
