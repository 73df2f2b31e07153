"""Times single operations against another Python, in nanoseconds of CPU each.

sweep.py PATTERN OTHER_PYTHON  time the rows that match, and print them from the worst ratio on
sweep.py --missing             name the built-ins and native modules that no row calls

Each file in sweep/ has a SETUP for a size n, SCALING statements that run at every size, and SINGLE
ones that run at the smallest. A statement must leave its data as it found them. The two
interpreters take turns at each row, so that a busy machine slows both alike.
"""

import builtins
import functools
import importlib
import json
import pathlib
import re
import runpy
import statistics
import subprocess
import sys
import time
import types
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

SMALL, MEDIUM, LARGE = 6, 1000, 20000
SHORTEST_RUN = 0.0007
FLOOR = 0.8
# From MEDIUM to LARGE, a higher power of n gives 20, and the caches alone up to about 2.5.
MOST_EXCESS_GROWTH = 3
EXTRA_TURNS = 6

BUILTIN_TYPES = (
    *(value for value in vars(builtins).values() if isinstance(value, type)),
    *(type(view) for view in ({}.keys(), {}.items(), vars(type))),
    types.GeneratorType,
    types.CoroutineType,
    types.AsyncGeneratorType,
)
NOT_TIMED = {
    "they wait for a person, or end the program": "breakpoint copyright credits exit help license quit",
    "they need a terminal": "_curses termios",
    "they ask a service of the system": "_posixshmem _uuid grp pwd syslog",
    "they only hold tables": "_codecs_cn _codecs_hk _codecs_iso2022 _codecs_jp _codecs_kr _codecs_tw",
    "the other Python has none": "pyvm",
}


class Row(NamedTuple):
    topic: str
    size: int
    statement: str

    def __str__(self) -> str:
        return f"{self.topic:12}n={self.size:<6}{self.statement}"


TOPICS = {
    path.stem: runpy.run_path(str(path))
    for path in sorted(pathlib.Path(__file__).with_suffix("").glob("*.py"))
}


def all_rows() -> Iterator[Row]:
    for name, topic in TOPICS.items():
        for size in (SMALL, MEDIUM, LARGE):
            statements = topic["SCALING"] + (topic["SINGLE"] if size == SMALL else "")
            yield from (Row(name, size, line) for line in statements.splitlines() if line)


@functools.lru_cache(maxsize=3)
def variables_of(topic: str, size: int) -> dict[str, Any]:
    module = sys.modules[f"sweep_{size}"] = types.ModuleType(f"sweep_{size}")
    vars(module)["n"] = size
    exec(TOPICS[topic]["SETUP"], vars(module))
    return vars(module)


def loop_of(row: Row) -> Callable[[int], None]:
    scope = dict(variables_of(row.topic, row.size))
    exec(f"def timed_loop(times):\n for _ in range(times):\n  {row.statement}", scope)
    loop: Callable[[int], None] = scope["timed_loop"]
    return loop


def measure(row: Row) -> float:
    """The best of a few runs, each long enough to time."""
    loop = loop_of(row)

    def seconds(times: int) -> float:
        start = time.process_time()
        loop(times)
        return time.process_time() - start

    loop(1)
    times = 1
    while (first := seconds(times)) < SHORTEST_RUN:
        times *= 8 if first < SHORTEST_RUN / 8 else 2
    repeats = 3 if first < 4 * SHORTEST_RUN else 1
    return min(first, *(seconds(times) for _ in range(repeats))) / times * 1e9


def serve() -> None:
    for line in sys.stdin:
        print(measure(Row(*json.loads(line))), flush=True)


class Timer:
    """An interpreter that measures the rows it is sent, and its best time for each."""

    def __init__(self, *command: str) -> None:
        self.best: dict[Row, float] = {}
        self.process = subprocess.Popen(
            [*command, __file__, "--serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def time(self, row: Row) -> None:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(row), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            sys.exit(f"{self.process.args!r} failed at: {row}")
        self.best[row] = min(float(answer), self.best.get(row, float("inf")))


class Comparison:
    def __init__(self, other: str) -> None:
        self.ours, self.theirs = Timer(sys.executable, "-X", "jit=off"), Timer(other)

    def time(self, row: Row) -> None:
        self.ours.time(row)
        self.theirs.time(row)

    def ratio(self, row: Row) -> float:
        return self.theirs.best[row] / self.ours.best[row]

    def excess_growth(self, row: Row) -> float:
        """How many times as much our time grows as theirs does, on the way to the largest size."""
        medium = row._replace(size=MEDIUM)
        is_known = row.size == LARGE and medium in self.ours.best
        return self.ratio(medium) / self.ratio(row) if is_known else 1

    def is_steep(self, row: Row) -> bool:
        """A lower fixed cost makes time seem to grow faster too, but never makes it lose or soar."""
        if self.excess_growth(row) <= MOST_EXCESS_GROWTH:
            return False
        growth = self.ours.best[row] / self.ours.best[row._replace(size=MEDIUM)]
        return self.ratio(row) < 1 or growth > MOST_EXCESS_GROWTH * LARGE / MEDIUM

    def time_all(self, rows: list[Row]) -> None:
        """A row that looks bad gets more turns, as noise only ever adds to a time."""
        for row in rows:
            self.time(row)
            for _ in range(EXTRA_TURNS):
                if self.ratio(row) >= FLOOR and not self.is_steep(row):
                    break
                self.time(row)
                if self.is_steep(row):
                    self.time(row._replace(size=MEDIUM))
        for timer in (self.ours, self.theirs):
            timer.process.communicate()


def compare(pattern: str, other: str) -> None:
    rows = [row for row in all_rows() if re.search(pattern, str(row))]
    if not rows:
        sys.exit(f"no row matches {pattern!r}")
    comparison = Comparison(other)
    comparison.time_all(rows)
    for row in sorted(rows, key=comparison.ratio):
        print(f"{comparison.ratio(row):6.2f}x {comparison.ours.best[row]:12.1f} {row}")
    steep = [row for row in rows if comparison.is_steep(row)]
    for row in steep:
        print(f"grows {comparison.excess_growth(row):.1f} times as much: {row}")
    ratios = [comparison.ratio(row) for row in rows]
    print(
        f"{len(rows)} rows, median {statistics.median(ratios):.2f}x;",
        f"{sum(ratio < FLOOR for ratio in ratios)} under {FLOOR}x, {len(steep)} growing faster",
    )


def definition_of(function: Any) -> Any:
    """What a class or a module holds, for something that is called."""
    owner = getattr(function, "__self__", None)
    if not isinstance(function, types.BuiltinMethodType) or isinstance(owner, types.ModuleType):
        return function
    classes = (owner.__mro__ if isinstance(owner, type) else ()) + type(owner).__mro__
    name = function.__name__
    return next((vars(holder)[name] for holder in classes if name in vars(holder)), function)


def called_by_rows() -> dict[int, Any]:
    """All that the rows call, directly or through the library, by identity."""
    called = {}

    def record(code: types.CodeType, offset: int, function: Any, argument: Any) -> None:
        definition = definition_of(function)
        for part in (definition, getattr(definition, "__objclass__", None), type(definition)):
            called[id(part)] = part

    monitoring, tool = sys.monitoring, sys.monitoring.PROFILER_ID + 1
    monitoring.use_tool_id(tool, "sweep")
    monitoring.register_callback(tool, monitoring.events.CALL, record)
    for row in all_rows():
        if row.size == SMALL:
            loop = loop_of(row)
            monitoring.set_events(tool, monitoring.events.CALL)
            loop(1)
            monitoring.set_events(tool, 0)
    return called


def wanted() -> Iterator[tuple[str, list[Any]]]:
    """Names that must have a row, each with the things of which that row must call one."""
    excused = " ".join(NOT_TIMED.values()).split()
    for name, value in vars(builtins).items():
        is_exception = isinstance(value, type) and issubclass(value, BaseException)
        if callable(value) and not is_exception and name[0] != "_" and name not in excused:
            yield name, [value]
    for holder in BUILTIN_TYPES:
        for name, value in vars(holder).items():
            if name[0] != "_" and holder.__module__ == "builtins" and callable(getattr(holder, name)):
                yield f"{holder.__name__}.{name}", [value, getattr(holder, name)]
    loadable = (file.stem for folder in sys.path for file in pathlib.Path(folder).glob("*.so"))
    for name in sorted({*sys.builtin_module_names, *loadable}.difference(excused)):
        members = vars(importlib.import_module(name)).items()
        if callables := [value for key, value in members if key[:2] != "__" and callable(value)]:
            yield f"module {name}", callables


def report_missing() -> None:
    called = called_by_rows()
    for name, candidates in wanted():
        if not any(id(candidate) in called for candidate in candidates):
            print("no row:", name)


match sys.argv[1:]:
    case ["--serve"]:
        serve()
    case ["--missing"]:
        report_missing()
    case [pattern, other]:
        if not pattern:
            report_missing()
        compare(pattern, other)
    case _:
        sys.exit(__doc__)
