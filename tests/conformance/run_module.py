"""Runs one of CPython's test modules, and logs each outcome as it comes: run_module.py MODULE LOG

A line of the log is an event, a test and a detail, between tabs. With --leaks after the two
arguments, the tests that passed are repeated, and those that leak are logged as failures.
"""

import copy
import copyreg
import gc
import importlib.util
import os
import re
import sys
import unittest
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from types import ModuleType
from typing import Any

REPETITIONS = 8


class KnownFailures:
    """Patterns of test names, each under a heading that gives the reason."""

    def __init__(self, text: str) -> None:
        self.failing: list[str] = []
        self.not_run: list[str] = []
        patterns = self.failing
        for line in text.splitlines():
            if line.startswith("["):
                patterns = self.not_run if line.startswith("[Not run:") else self.failing
            else:
                patterns += line.partition("#")[0].split()


def matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


class Log(unittest.TestResult):
    def __init__(self, module: str, path: str, known: KnownFailures) -> None:
        super().__init__()
        self.module = module
        self.known = known
        self.process = os.getpid()
        self.descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
        self.reported: set[str] = set()

    def name_of(self, test: unittest.TestCase) -> str:
        name = test.id().replace(" (test.", ".").rstrip(")").removeprefix("test.")
        return name if name.startswith(self.module) else f"{self.module}.{name}"

    def write(self, event: str, name: str = "", detail: str = "") -> None:
        if os.getpid() == self.process:  # some tests fork
            line = f"{event}\t{name}\t{' '.join(detail.split())[:200]}\n"
            os.write(self.descriptor, line.encode(errors="replace"))

    def fail(self, name: str, detail: str) -> None:
        if name not in self.reported:
            self.reported.add(name)
            self.write("known" if matches(name, self.known.failing) else "failed", name, detail)

    def startTest(self, test: unittest.TestCase) -> None:
        self.write("start", self.name_of(test))

    def addSuccess(self, test: unittest.TestCase) -> None:
        name = self.name_of(test)
        self.write("fixed" if name in self.known.failing else "passed", name)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self.write("skipped", self.name_of(test), reason)

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        sys.excepthook(*err)
        self.fail(self.name_of(test), f"{err[0].__name__}: {err[1]}")

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            self.addError(test, err)


def cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from cases(test)
        else:
            yield test


class Placeholder(ModuleType):
    """Takes the place of one of CPython's C test modules. A test that calls into it is skipped."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        if name.startswith("__"):
            raise AttributeError(name)

        def skip(*arguments: object) -> None:
            raise unittest.SkipTest(f"{self.__name__} is private to CPython")

        return skip


def load(module: str) -> unittest.TestSuite:
    """Some modules import a C test module that few of their tests use."""
    try:
        return unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(module))
    except (ImportError, unittest.SkipTest) as error:
        missing = re.search(r"No module named '(_test\w+)'", str(error))
        if not missing or missing[1] in sys.modules:
            raise
    sys.modules[missing[1]] = Placeholder(missing[1])
    try:
        return load(module)
    finally:
        del sys.modules[missing[1]]


def growth(tests: list[unittest.TestCase]) -> int:
    """The fewest blocks that a repetition leaves allocated, once any caches have filled."""
    clear_caches = importlib.import_module("test.libregrtest.utils").clear_caches
    reducers = copyreg.dispatch_table.copy()
    least, before = sys.maxsize, 0
    for _ in range(REPETITIONS):
        unittest.TestSuite(map(copy.copy, tests)).run(unittest.TestResult())
        clear_caches()
        copyreg.dispatch_table.clear()
        copyreg.dispatch_table.update(reducers)
        sys.path_importer_cache.clear()
        vars(importlib.import_module("zipimport"))["_zip_directory_cache"].clear()
        sys._clear_type_cache()
        while gc.collect():
            pass
        after = sys.getallocatedblocks()
        least, before = min(least, after - before), after
        if least <= 0:
            break
    return least


def find_leaks(tests: list[unittest.TestCase], log: Log) -> None:
    if not tests or (blocks := growth(tests)) <= 0:
        return
    if len(tests) == 1:
        log.fail(f"leak:{log.name_of(tests[0])}", f"{blocks} blocks each time")
    else:
        find_leaks(tests[: len(tests) // 2], log)
        find_leaks(tests[len(tests) // 2 :], log)


def main(module: str, path: str, finds_leaks: bool) -> None:
    known = KnownFailures(Path(__file__).with_name("known-failures.txt").read_text())
    log = Log(module, path, known)
    support: Any = importlib.import_module("test.support")
    support.use_resources = []
    support.verbose = 0
    # These two would ask a C test module.
    support.has_no_debug_ranges = lambda: False
    support.skip_if_suppress_immortalization = lambda: lambda test: test
    try:
        loaded = load(f"test.{module}")
    except (ImportError, unittest.SkipTest) as error:
        log.fail(module, f"the module could not be loaded: {error}")
    else:
        chosen = [test for test in cases(loaded) if not matches(log.name_of(test), known.not_run)]
        del loaded
        unused = [copy.copy(test) for test in chosen if finds_leaks]
        unittest.TestSuite(chosen).run(log)
        find_leaks([test for test in unused if log.name_of(test) not in log.reported], log)
    log.write("end")


if __name__ == "__main__":
    # Some tests look for the source of every module that is loaded.
    sys.modules[__name__].__spec__ = importlib.util.spec_from_file_location(__name__, __file__)
    arguments, sys.argv[1:] = sys.argv[1:], []
    main(arguments[0], arguments[1], "--leaks" in arguments)
