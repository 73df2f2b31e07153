"""Times whole programs under pyvm, with and without its JIT, and under CPython and PyPy.

    programs.py RESULTS GROUP...

A group is a folder of programs, each beside its recorded output. A line of JSON for each program
goes to RESULTS. The peers are named by the variables that `run` describes.
"""

import json
import os
import pathlib
import subprocess
import sys
import tempfile
import time

HERE = pathlib.Path(__file__).parent
MOST_ROUNDS = 5
SECONDS_EACH = float(os.environ.get("SECONDS_EACH", "4"))
RUNTIMES = {
    "pyvm": ["pyvm"],
    "interpreter": ["pyvm", "-X", "jit=off"],
    "cpython": [os.environ["PYTHON"]],
    "pypy": [os.environ["PYPY"]],
}
NEED_PYTHON_3_10 = {"styles/functional_sessions", "styles/match_markdown"}


def environment(group: str) -> dict[str, str]:
    variables = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PYVM"))
    }
    variables |= {"PYTHON_JIT": "1", "PYTHONNOUSERSITE": "1"}
    if group == "apps":
        variables["PYTHONPATH"] = os.environ["APP_PACKAGES"]
    return variables


def run_once(command: list[str], program: pathlib.Path) -> tuple[float, float]:
    """Seconds and peak megabytes. A child's peak starts at its parent's, so GNU time is the parent."""
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        result = subprocess.run(
            ["time", "--format=%M", f"--output={peak.name}", *command, program],
            env=environment(program.parent.name),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            check=False,
        )
        seconds = time.perf_counter() - start
        if result.returncode or result.stdout != program.with_suffix(".out").read_bytes():
            sys.exit(f"{program} did not print its recorded output under {' '.join(command)}")
        return seconds, int(peak.read()) / 1024


def runtimes_for(program: pathlib.Path) -> dict[str, list[str]]:
    """PyPy is left out where a program needs a later Python than it implements."""
    too_new = f"{program.parent.name}/{program.stem}" in NEED_PYTHON_3_10
    return {name: command for name, command in RUNTIMES.items() if not (too_new and name == "pypy")}


def measure(program: pathlib.Path) -> dict[str, object]:
    """The runtimes take turns, so that noise hits all alike, for as many rounds as fit."""
    runtimes = runtimes_for(program)
    rounds: list[list[tuple[float, float]]] = []
    start = time.perf_counter()
    while len(rounds) < MOST_ROUNDS:
        rounds.append([run_once(command, program) for command in runtimes.values()])
        if (time.perf_counter() - start) / len(rounds) * (len(rounds) + 1) > SECONDS_EACH:
            break
    best = dict(zip(runtimes, map(min, zip(*rounds, strict=True)), strict=True))
    return {
        "group": program.parent.name,
        "name": program.stem,
        "seconds": {runtime: seconds for runtime, (seconds, _) in best.items()},
        "megabytes": {runtime: megabytes for runtime, (_, megabytes) in best.items()},
    }


def write_import_caches() -> None:
    """So that a first round does not time the compiling of the packages."""
    for runtime in ("pyvm", "cpython", "pypy"):
        command = [*RUNTIMES[runtime], "-m", "compileall", "-qq", os.environ["APP_PACKAGES"]]
        subprocess.run(command, env=environment("apps"), stderr=subprocess.DEVNULL, check=False)


def main(results: str, *groups: str) -> None:
    if "apps" in groups:
        write_import_caches()
    with open(results, "w") as file:
        for group in groups:
            print(f"Timing {group}.", file=sys.stderr)
            for output in sorted((HERE / group).glob("*.out")):
                print(json.dumps(measure(output.with_suffix(".py"))), file=file, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
