"""Audit hooks, the unraisable hook, warnings as errors, and the order of the exit."""

import _warnings
import atexit
import sys

events = []
sys.addaudithook(lambda event, arguments: event.startswith("test.") and events.append(arguments))
sys.audit("test.event", 1, "two")
print(events)


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        if self.name is None:
            raise KeyError("in __del__")
        print("finalized", self.name)


sys.unraisablehook = lambda details: print(details.exc_type, details.exc_value)
Noisy(None)

_warnings.filters.insert(0, ("error", None, UserWarning, None, 0))
try:
    _warnings.warn("careful")
except UserWarning as warning:
    print(repr(warning))

survivor = Noisy("survivor")
atexit.register(print, "registered first")
atexit.register(print, "registered", "last", sep="-")
atexit.unregister(atexit.register(sys.exit, 3))
