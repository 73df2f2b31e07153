"""Calls everything native in wrong and hostile ways, and fails if the process ever dies of it.

Start it through `run`, beside it. Each module and type has a process of its own, so that a crash
is reported with the call that caused it, and the sweep goes on.
"""

import argparse
import gc
import mmap
import os
import random
import select
import shutil
import signal
import struct
import sys
import warnings

NOBODY = 65534
ROUNDS = 2  # so that each method can meet the state that any other leaves
PATIENCE = 8  # seconds for one call
LONGEST_WAIT = 0.03  # seconds for a call that blocks
PROGRESS = struct.Struct("2q2000s")  # the target's number, a count of calls, the call

warnings.simplefilter("ignore")
sys.unraisablehook = lambda unraisable: None

import cases
import targets


def interrupt(number, frame):
    if frame.f_code.co_name in ("run", "attempt", "<lambda>") and is_waiting():
        raise TimeoutError


def is_waiting(last=[0.0]):
    """Whether the process has used next to no processor time since the last alarm."""
    before, last[0] = last[0], cases.samples.time.process_time()
    return last[0] - before < 0.001


def enter_cell(folder):
    """Leaves the process no descriptor but files of its own."""
    os.mkdir(folder)
    os.chdir(folder)
    os.closerange(0, 1024)
    for name in ("input", "output", "../errors"):
        os.open(name, os.O_RDWR | os.O_CREAT | os.O_TRUNC)
    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, LONGEST_WAIT, LONGEST_WAIT)


def restore_descriptors():
    """The calls open and close descriptors at will."""
    os.closerange(0, 1024)
    for name in ("input", "output", "../errors"):
        os.open(name, os.O_RDWR | os.O_CREAT | os.O_APPEND)


def work(owner, chosen, first, tries_extremes, options, progress):
    calls = 0

    def announce(case):
        nonlocal calls
        calls += 1
        PROGRESS.pack_into(progress, 0, number, calls, ascii(tuple(case)).encode())

    explorers = {}
    for number in range(first, ROUNDS * len(chosen)):
        target = chosen[number % len(chosen)]
        if target not in explorers:
            generator = random.Random(f"{options.seed} {owner} {target.name}")
            explorers[target] = cases.Explorer(
                owner, target, generator, tries_extremes or number > first, announce
            )
        explorers[target].explore(options.calls // ROUNDS)
        restore_descriptors()
    gc.collect()
    refused = [target.name for target, each in explorers.items() if not each.has_returned()]
    PROGRESS.pack_into(
        progress, 0, 0, calls, " ".join(name for name in refused if name[-1] not in "=-").encode()
    )


def wait_for(child, progress):
    """Returns the child's status, or None if it was stuck in one call."""
    descriptor = os.pidfd_open(child)
    seen = None
    while not select.select([descriptor], [], [], PATIENCE)[0] and seen != progress[:16]:
        seen = progress[:16]
    is_stuck = not select.select([descriptor], [], [], 0)[0]
    if is_stuck:
        os.kill(child, signal.SIGKILL)
    os.close(descriptor)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return None if is_stuck else status


def in_child(progress, *arguments):
    if child := os.fork():
        return wait_for(child, progress)
    try:
        enter_cell("cell")
        work(*arguments, progress)
        os._exit(0)
    except BaseException as error:
        cases.attempt(os.write, 2, ascii(error).encode())
    finally:
        os._exit(SWEEP_UPSET)


SWEEP_UPSET = 77  # a call took away what the sweep itself needs, as setrecursionlimit can


def report(label, status, call):
    print(
        f"{label}: status {status} at (receiver, state, arguments, keywords, act, delay, others) = {call}"
    )
    with open("errors", errors="replace") as errors:
        lines = errors.readlines()
    marks = ("ERROR: ", "runtime error", "Assertion")
    start = next((at for at, line in enumerate(lines) if any(map(line.__contains__, marks))), -3)
    print("".join(f"    {line}" for line in lines[start:][:40]), flush=True)


def remove_tree(folder):
    """The calls make folders with any mode."""
    for parent, names, _ in os.walk(folder):
        for name in names:
            cases.attempt(os.chmod, os.path.join(parent, name), 0o700)
    shutil.rmtree(folder)


def sweep(owner, chosen, options, totals):
    first, tries_extremes = 0, True
    while first < ROUNDS * len(chosen):
        progress = mmap.mmap(-1, PROGRESS.size)
        PROGRESS.pack_into(progress, 0, first, 0, b"")
        status = in_child(progress, owner, chosen, first, tries_extremes, options)
        remove_tree("cell")
        number, calls, call = PROGRESS.unpack(progress)
        totals["calls"] += calls
        label, call = f"{owner}.{chosen[number % len(chosen)].name}", call.rstrip(b"\0").decode()
        if status == 0:
            if options.verbose and call:
                print(f"{owner}: never returned: {call}", flush=True)
            return
        is_crash = status not in (None, SWEEP_UPSET)
        totals["crashes" if is_crash else "cut short"] += 1
        if is_crash or options.verbose:
            report(label, status, call)
        # A call may rightly take years, as 7 ** 2**31 does.
        tries_again = status is None and (tries_extremes or number > first)
        first, tries_extremes = number + (not tries_again), not tries_again


def give_up_root():
    if os.getuid() == 0:
        for name in (".", *os.listdir()):
            os.chown(name, NOBODY, NOBODY)
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=400, help="to each function")
    parser.add_argument("--seed", default="1")
    parser.add_argument(
        "--verbose", action="store_true", help="also show what was cut short, or always raised"
    )
    parser.add_argument("--list", action="store_true", help="only name what would be called")
    parser.add_argument("names", nargs="*", help="such as list, list.sort or _json")
    options = parser.parse_args()

    owners = targets.all_targets()
    if options.list:
        print(*(f"{owner}.{each.name}" for owner in owners for each in owners[owner]), sep="\n")
        return False
    give_up_root()
    gc.collect()
    gc.freeze()
    totals = dict.fromkeys(["functions", "calls", "cut short", "crashes"], 0)
    for owner, chosen in owners.items():
        if options.names and owner not in options.names:
            chosen = [each for each in chosen if f"{owner}.{each.name}" in options.names]
        totals["functions"] += len(chosen)
        sweep(owner, chosen, options, totals)
    print(", ".join(f"{count} {what}" for what, count in totals.items()))
    is_itself_broken = totals["calls"] == 0 or totals["cut short"] > 5 + totals["functions"] // 100
    return totals["crashes"] > 0 or is_itself_broken


sys.exit(main())
