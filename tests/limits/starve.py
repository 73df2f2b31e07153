"""Fails allocations in the tools of a debug build, one in each run, and reports what goes wrong.

A first run lists the allocations that come from a chain of C functions that has not been seen
before. Each of those is then failed. No run may die of a signal, hang, or go wrong in silence.
"""

import argparse
import os
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
EXPLANATION = re.compile(rb"MemoryError|out of memory|allocate memory|start new thread")
LOST_THREAD = b" in thread "
SECONDS = 20
WAITS, HANGS = "waits", "hangs"


@dataclass
class Case:
    script: Path
    command: list
    switches: dict = field(default_factory=dict)
    stdin: bytes = b""

    def run(self, may_be_silent=False, seconds=SECONDS, **switches):
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as stdin:
            stdin.write(self.stdin)
            stdin.seek(0)
            shutil.copy(self.script, folder)
            environment = {
                "PATH": options.tools + os.pathsep + os.environ["PATH"],
                "LC_ALL": "C.UTF-8",
                "TMPDIR": folder,
                "PYTHONHASHSEED": "0",
                "PYTHONDONTWRITEBYTECODE": "1",
                "PYVM_POISON": "1",
                "MALLOC_PERTURB_": "165",
                "ASAN_OPTIONS": "detect_leaks=0:abort_on_error=1",
                "UBSAN_OPTIONS": "abort_on_error=1",
            }
            with subprocess.Popen(
                self.command,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=folder,
                env=environment | self.switches | switches,
                pass_fds=[listing.fileno()],
            ) as process:
                return outcome_of(process, may_be_silent, seconds)


def is_asleep(process):
    return Path(f"/proc/{process.pid}/stat").read_text().rpartition(") ")[2].startswith("S")


def outcome_of(process, may_be_silent, seconds):
    """A program can wait for ever for a thread or a callback that MemoryError has ended."""
    for _ in range(seconds):
        try:
            output, errors = process.communicate(timeout=1)
            return process.returncode, output, errors
        except subprocess.TimeoutExpired as late:
            output, errors = late.stdout or b"", late.stderr or b""
            is_explained = EXPLANATION.search(output + errors) or LOST_THREAD in errors
            if (is_explained or may_be_silent) and is_asleep(process):
                process.kill()
                return WAITS, output, errors
    process.kill()
    return HANGS, output, errors


def cases_for(script):
    yield Case(script, ["pyvm", script.name])
    if script.parent.name == "library":
        return
    yield Case(script, ["pyvm", script.name], {"PYVM_JIT": "eager,fail-guards"})
    case = Case(script, ["pytok", script.name])
    for tool in ["pyparse", "pyast", "pycomp", "pydis"]:
        yield case
        case = Case(script, [tool], stdin=case.run()[1])
        if tool == "pycomp":
            yield Case(script, ["pyvm"], stdin=case.stdin)
    yield case


def survey(case, seen):
    """What the case prints, and the numbers of its allocations whose callers are new."""
    listing.seek(0)
    listing.truncate()
    # Walking the stack at every allocation is slow.
    status, output, errors = case.run(
        seconds=30 * SECONDS, PYVM_LIST_ALLOCATIONS=str(listing.fileno())
    )
    listing.seek(0)
    lines = listing.readlines()
    if status != 0 or not lines:
        sys.exit(
            f"{case.script}: {case.command[0]} failed, or is no debug build\n{errors.decode()}"
        )
    numbers = []
    for number, callers in map(str.split, lines):
        if (case.command[0], callers) not in seen:
            seen.add((case.command[0], callers))
            numbers.append(number)
    return output, numbers


def fault_in(case, expected, status, output, errors):
    is_explained = EXPLANATION.search(output + errors)
    if status in (WAITS, HANGS):
        return "hangs" if status == HANGS else None
    if status < 0:
        return f"dies of signal {-status}"
    if b"without exception set" in output + errors:
        return "loses the exception"
    # A script can catch the error and print what it likes.
    if case.command[0] == "pyvm" and not options.strict:
        return None
    if status == 0 and output != expected and not (is_explained and case.command[0] == "pyvm"):
        pairs = zip_longest(output.splitlines(), expected.splitlines())
        return "prints %.99r for %.99r" % next((a, b) for a, b in pairs if a != b)
    return None if status == 0 or is_explained else "fails for another reason"


def seconds_for(case):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    case.run()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def trials():
    """Each chain of callers is failed in the quickest case that has it."""
    scripts = options.scripts or sorted(TESTS.glob("scripts/*/*.py"))
    cases = [case for script in scripts for case in cases_for(script)]
    seen, counts = set(), options.counts.split(",")
    for case in cases if options.sample else sorted(cases, key=seconds_for):
        expected, numbers = survey(case, seen)
        yield from ((case, expected, f"{number},{chance.choice(counts)}") for number in numbers)


def finds_fault(trial):
    case, expected, failure = trial
    # A second failure can lose the report of the first.
    status, output, errors = case.run(not failure.endswith(",1"), PYVM_FAIL_ALLOCATION=failure)
    if fault := fault_in(case, expected, status, output, errors):
        last_words = errors.decode(errors="replace").strip().rpartition("\n")[2]
        setting = f"{case.script}: {case.command} {case.switches} at {failure}"
        print(f"{setting} {fault}: {last_words}", flush=True)
    return bool(fault)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("tools", type=os.path.abspath, help="the bin folder of a debug build")
parser.add_argument("scripts", nargs="*", type=Path)
parser.add_argument("--sample", type=int, help="make only so many runs")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--counts", default="1,1,3,1000000", help="how many may fail in a row")
parser.add_argument("--strict", action="store_true", help="pyvm too must name the cause")
options = parser.parse_intermixed_args()
chance = random.Random(options.seed)
listing = tempfile.TemporaryFile("w+")

chosen = trials()
if options.sample:
    chosen = chance.sample(list(chosen), options.sample)
with ThreadPoolExecutor(os.process_cpu_count()) as pool:
    faults = list(pool.map(finds_fault, chosen))
print(f"{len(faults)} runs, {sum(faults)} faults")
sys.exit(any(faults))
