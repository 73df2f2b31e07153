"""Turns what programs.py measured into tables and a chart.

    report.py RESULTS FOLDER

FOLDER gets summary.md, programs.md, losses.md, headline.md, chart.md and performance.svg.
"""

import html
import json
import math
import pathlib
import statistics
import sys
import textwrap
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Row(NamedTuple):
    group: str
    name: str
    seconds: dict[str, float]
    megabytes: dict[str, float]

    def speed_up(self, runtime: str, peer: str) -> float:
        return self.seconds[peer] / self.seconds[runtime]

    def time_over(self, peer: str) -> float:
        return self.seconds["pyvm"] / self.seconds[peer]

    def memory_over(self, peer: str) -> float:
        return self.megabytes["pyvm"] / self.megabytes[peer]


Groups = dict[str, list[Row]]


def run_by(rows: list[Row], *runtimes: str) -> list[Row]:
    """PyPy cannot run every program."""
    return [row for row in rows if row.seconds.keys() >= set(runtimes)]


def mean_speed_up(rows: list[Row], runtime: str, peer: str) -> float:
    return statistics.geometric_mean(
        row.speed_up(runtime, peer) for row in run_by(rows, runtime, peer)
    )


def mean_memory(rows: list[Row], peer: str) -> float:
    return statistics.geometric_mean(row.memory_over(peer) for row in run_by(rows, peer))


def table(headings: str, lines: Iterable[str]) -> str:
    rule = "|---" + "|--:" * headings.count("|") + "|\n"
    return f"| {headings} |\n{rule}" + "".join(f"| {line} |\n" for line in lines)


def summary(groups: Groups) -> str:
    return table(
        "Group | Programs | Speed-up on CPython | On PyPy | On CPython, with `-X jit=off`"
        " | Peak memory over CPython's | Over PyPy's",
        (
            f"`{group}` | {len(rows)} | {mean_speed_up(rows, 'pyvm', 'cpython'):.2f}x"
            f" | {mean_speed_up(rows, 'pyvm', 'pypy'):.2f}x"
            f" | {mean_speed_up(rows, 'interpreter', 'cpython'):.2f}x"
            f" | {mean_memory(rows, 'cpython'):.2f} | {mean_memory(rows, 'pypy'):.2f}"
            for group, rows in groups.items()
        ),
    )


def cells(figures: dict[str, float], scale: int, *runtimes: str) -> list[str]:
    return [f"{figures[name] * scale:.0f}" if name in figures else "-" for name in runtimes]


def programs(rows: list[Row]) -> str:
    return table(
        "Program | pyvm, ms | `jit=off`, ms | CPython, ms | PyPy, ms | pyvm, MB | CPython, MB | PyPy, MB",
        (
            f"`{row.group}/{row.name}` | "
            + " | ".join(
                cells(row.seconds, 1000, "pyvm", "interpreter", "cpython", "pypy")
                + cells(row.megabytes, 1, "pyvm", "cpython", "pypy")
            )
            for row in rows
        ),
    )


def losses(rows: list[Row]) -> str:
    """A difference of less than 5% is noise."""
    measures = [
        ("Time, over CPython's", Row.time_over, "cpython"),
        ("Time, over PyPy's", Row.time_over, "pypy"),
        ("Time, over that with `-X jit=off`", Row.time_over, "interpreter"),
        ("Peak memory, over CPython's", Row.memory_over, "cpython"),
        ("Peak memory, over PyPy's", Row.memory_over, "pypy"),
    ]
    lines = ["| Measure | Programs that take at least 5% more |", "|---|---|"]
    for measure, over, peer in measures:
        ratios = [(over(row, peer), f"{row.group}/{row.name}") for row in run_by(rows, peer)]
        worse = sorted((pair for pair in ratios if pair[0] >= 1.05), reverse=True)
        names = ", ".join(f"`{name}` {ratio:.2f}" for ratio, name in worse)
        lines.append(f"| {measure} | {names or 'None'} |")
    return "\n".join(lines) + "\n"


def headline(groups: Groups) -> str:
    kinds = {"core": "Plain Python", "stdlib": "The standard library", "apps": "Large packages"}
    return table(
        "Programs that use | Speed-up on CPython 3.15 | On PyPy | Peak memory over CPython's",
        (
            f"{kinds[group]} | {mean_speed_up(rows, 'pyvm', 'cpython'):.1f}x"
            f" | {mean_speed_up(rows, 'pyvm', 'pypy'):.1f}x | {mean_memory(rows, 'cpython'):.2f}"
            for group, rows in groups.items()
            if group in kinds
        ),
    )


class Chart:
    """A line for each program, with a mark at each runtime's speed on a logarithmic axis."""

    LEFT, RIGHT, TOP, LINE, WIDTH = 160, 740, 76, 15, 770
    MARKS = {
        "pypy": ("PyPy", '<path d="M0-5L5 0L0 5L-5 0Z" fill="#d9730d"/>'),
        "interpreter": ("pyvm -X jit=off", '<circle r="3.5" fill="white" stroke="#1c64c8"/>'),
        "pyvm": ("pyvm", '<circle r="4.5" fill="#1c64c8"/>'),
    }

    def __init__(self, groups: Groups) -> None:
        self.groups = groups
        rows = [row for rows in groups.values() for row in rows]
        powers = [math.log2(row.speed_up(name, "cpython")) for row in rows for name in row.seconds]
        self.powers = range(math.floor(min(0, *powers)), math.ceil(max(1, *powers)) + 1)
        self.bottom = self.TOP + (len(rows) + 2 * len(groups) - 1) * self.LINE

    def x(self, speed_up: float) -> int:
        fraction = (math.log2(speed_up) - self.powers[0]) / (len(self.powers) - 1)
        return round(self.LEFT + fraction * (self.RIGHT - self.LEFT))

    @staticmethod
    def text(x: int, y: int, words: str, attributes: str = "") -> str:
        return f'<text x="{x}" y="{y + 4}" {attributes}>{html.escape(words)}</text>'

    def mark(self, runtime: str, x: int, y: int) -> str:
        return f'<g transform="translate({x} {y})">{self.MARKS[runtime][1]}</g>'

    def heading(self) -> Iterator[str]:
        title = "Speed-up on CPython 3.15; further right is faster"
        yield self.text(self.LEFT, 16, title, 'font-size="14" font-weight="bold"')
        for runtime, x in zip(reversed(self.MARKS), (5, 80, 215), strict=True):
            yield self.mark(runtime, self.LEFT + x, 38)
            yield self.text(self.LEFT + x + 10, 38, self.MARKS[runtime][0])

    def axis(self) -> Iterator[str]:
        for power in self.powers:
            x, label = self.x(2**power), f"{2**power}x" if power >= 0 else f"1/{2**-power}"
            colour = "#ddd" if power else "#222"
            yield f'<path d="M{x} {self.TOP - 6}V{self.bottom}" stroke="{colour}"/>'
            for y in (self.TOP - 16, self.bottom + 10):
                yield self.text(x, y, label if power else "CPython", 'text-anchor="middle"')

    def line(self, label: str, rows: list[Row], y: int, weight: str) -> Iterator[str]:
        yield self.text(self.LEFT - 12, y, label, f'text-anchor="end" font-weight="{weight}"')
        yield f'<path d="M{self.LEFT} {y}H{self.RIGHT}" stroke="#eee"/>'
        for runtime in self.MARKS:
            if run_by(rows, runtime):
                yield self.mark(runtime, self.x(mean_speed_up(rows, runtime, "cpython")), y)

    def elements(self) -> Iterator[str]:
        yield '<rect width="100%" height="100%" fill="white"/>'
        yield from self.heading()
        yield from self.axis()
        y = self.TOP + self.LINE // 2
        for group, rows in self.groups.items():
            yield from self.line(f"{group}, mean", rows, y, "bold")
            for row in sorted(rows, key=lambda row: row.speed_up("cpython", "pyvm")):
                y += self.LINE
                yield from self.line(row.name, [row], y, "normal")
            y += 2 * self.LINE

    def svg(self) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{self.WIDTH}"'
            f' height="{self.bottom + 26}" font-family="sans-serif" font-size="11" fill="#222">\n'
            + textwrap.indent("\n".join(self.elements()), "  ")
            + "\n</svg>\n"
        )


def main(results: str, folder: str) -> None:
    rows = [Row(**json.loads(line)) for line in pathlib.Path(results).read_text().splitlines()]
    groups: Groups = {}
    for row in rows:
        groups.setdefault(row.group, []).append(row)
    files = {
        "summary.md": summary(groups),
        "programs.md": programs(rows),
        "losses.md": losses(rows),
        "headline.md": headline(groups),
        "chart.md": "![The speed of each program under pyvm and PyPy](performance.svg)\n",
        "performance.svg": Chart(groups).svg(),
    }
    for name, text in files.items():
        pathlib.Path(folder, name).write_text(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
