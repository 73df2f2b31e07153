"""The prompt on a terminal: the library's line editor, with its history."""

import atexit
import contextlib
import importlib
import sys
from types import ModuleType


def import_from_library(name: str) -> ModuleType:
    """Import a module that no file in the working folder may stand in for."""
    path = sys.path
    sys.path = [folder for folder in path if folder]
    try:
        return importlib.import_module(name)
    finally:
        sys.path = path


editor = import_from_library("_pyrepl.main")


def keep_history() -> None:
    """Load the history and save it at exit, which some versions of site do only with readline."""
    history = import_from_library("_pyrepl.readline")
    if history.get_current_history_length():
        return
    path = import_from_library("site").gethistoryfile()
    with contextlib.suppress(OSError):
        history.read_history_file(path)

    @atexit.register
    def save() -> None:
        with contextlib.suppress(OSError):
            history.write_history_file(path)


def run() -> None:
    if editor.CAN_USE_PYREPL and not sys.flags.no_site and not sys.flags.isolated:
        keep_history()
    editor.interactive_console(sys.modules["__main__"])
