"""Recurses through deep nests with no recursion limit. Anything may be raised; nothing may crash."""

import argparse
import os
import sys
import threading
import warnings

import nests


def overflows(function, *arguments):
    try:
        function(*arguments)
    except Exception as error:
        return isinstance(error, RecursionError)
    return False


def check(name, depth):
    """Returns whether the stack ran out, which tells that the depth was enough."""
    if name in nests.FEATS:
        return overflows(nests.FEATS[name], depth)
    try:
        pair = nests.build(name, depth), nests.build(name, depth)
    except RecursionError:
        return True
    return any([overflows(use, *pair) for use in nests.USES.values()])


def status_in_child(name, options):
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    thread = threading.Thread(
        target=lambda: os._exit(OVERFLOWED if check(name, options.depth) else FITTED)
    )
    if options.stack:
        threading.stack_size(options.stack * 1024)
        thread.start()
        thread.join()
    else:
        thread.run()
    os._exit(1)


FITTED, OVERFLOWED = 70, 71

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--depth", type=int, default=300_000)
parser.add_argument("--stack", type=int, help="run in a thread with this many kilobytes of stack")
parser.add_argument("names", nargs="*", default=[*nests.NESTS, *nests.FEATS])
options = parser.parse_args()

warnings.simplefilter("ignore")
sys.unraisablehook = lambda unraisable: None
sys.setrecursionlimit(2**31 - 1)
statuses = {name: status_in_child(name, options) for name in options.names}
crashes = [name for name, status in statuses.items() if status not in (FITTED, OVERFLOWED)]
overflowed = list(statuses.values()).count(OVERFLOWED)
print(
    f"{len(statuses)} nests, {overflowed} raised RecursionError, {len(crashes)} crashed", *crashes
)
sys.exit(bool(crashes) or not overflowed)
