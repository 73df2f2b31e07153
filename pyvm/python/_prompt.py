"""The prompt on a terminal: the library's line editor."""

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


def run() -> None:
    editor.interactive_console(sys.modules["__main__"])
