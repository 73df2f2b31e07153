"""Line editing, history and completion for input(), on the editor of the prompt.

Many programs import this module without ever reading from a terminal, so it only keeps the
settings. The editor is loaded at the first input() on a terminal.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")
    Completer = Callable[[str, int], str | None]
    Hook = Callable[[], object]
    Path = str | bytes | os.PathLike[str] | None

backend = "readline"


class _Settings:
    def __init__(self) -> None:
        self.history: list[str] = []
        self.history_length = -1
        self.adds_history = True
        self.completer: Completer | None = None
        self.delimiters = " \t\n`~!@#$%^&*()-=+[{]}\\|;:'\",<>/?"
        self.startup_hook: Hook | None = None
        self.pre_input_hook: Hook | None = None
        self.editor: Any = None  # while a line is being read
        self.line = ""  # at other times


_settings = _Settings()


def _optional_callable(function: "T", setter: str) -> "T":
    if function is not None and not callable(function):
        raise TypeError(f"set_{setter}(func): argument not callable")
    return function


def _text(value: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"expected str, not {type(value).__name__}")
    return value


def parse_and_bind(string: str, /) -> None:
    """Accept a line of an init file. The keys stay as they are: those of Emacs, and Tab."""
    _text(string)


def read_init_file(filename: "Path" = None, /) -> None:
    """Check that an init file can be read. The keys stay as they are."""
    if filename is not None:
        open(filename, "rb").close()


def _open_history(filename: "Path", mode: str) -> "Any":
    path = os.path.expanduser("~/.history") if filename is None else filename

    def opener(name: str, flags: int) -> int:
        return os.open(name, flags & ~os.O_CREAT if mode == "a" else flags, 0o600)

    return open(path, mode, encoding="utf-8", errors="surrogateescape", newline="\n", opener=opener)


def _last(lines: list[str], count: int) -> list[str]:
    return lines if count < 0 else lines[max(len(lines) - count, 0) :]


def _write_lines(filename: "Path", mode: str, lines: list[str]) -> None:
    with _open_history(filename, mode) as file:
        file.writelines(line + "\n" for line in lines)


def _read_lines(filename: "Path") -> list[str]:
    with _open_history(filename, "r") as file:
        return [text for line in file if (text := line.rstrip("\r\n"))]


def read_history_file(filename: "Path" = None, /) -> None:
    """Add the lines of a file, by default ~/.history, to the history."""
    _settings.history += _read_lines(filename)


def write_history_file(filename: "Path" = None, /) -> None:
    """Save the history."""
    _write_lines(filename, "w", _last(_settings.history, _settings.history_length))


def append_history_file(nelements: int, filename: "Path" = None, /) -> None:
    """Add the last lines of the history to a file that exists."""
    if nelements < 0:
        raise ValueError("nelements must be positive")
    _write_lines(filename, "a", _last(_settings.history, nelements))
    if _settings.history_length >= 0:
        _write_lines(filename, "w", _last(_read_lines(filename), _settings.history_length))


def get_history_length() -> int:
    """Return the most lines that a history file keeps, or -1."""
    return _settings.history_length


def set_history_length(length: int, /) -> None:
    """Limit the lines that a history file keeps. A negative number lifts the limit."""
    _settings.history_length = length


def get_current_history_length() -> int:
    """Return the number of lines in the history."""
    return len(_settings.history)


def get_history_item(index: int, /) -> str | None:
    """Return a line of the history, counted from 1, or None."""
    return _settings.history[index - 1] if 1 <= index <= len(_settings.history) else None


def _position(pos: int) -> int:
    if pos < 0:
        raise ValueError("History index cannot be negative")
    if pos >= len(_settings.history):
        raise ValueError(f"No history item at position {pos}")
    return pos


def remove_history_item(pos: int, /) -> None:
    """Remove a line of the history, counted from 0."""
    del _settings.history[_position(pos)]


def replace_history_item(pos: int, line: str, /) -> None:
    """Replace a line of the history, counted from 0."""
    _settings.history[_position(pos)] = _text(line)


def add_history(string: str, /) -> None:
    """Add a line to the history."""
    _settings.history.append(_text(string))


def clear_history() -> None:
    """Empty the history."""
    _settings.history.clear()


def set_auto_history(enabled: bool, /) -> None:
    """Choose whether input() adds its lines to the history."""
    _settings.adds_history = bool(enabled)


def set_completer(function: "Completer | None" = None, /) -> None:
    """Have Tab call function(text, 0), function(text, 1) and so on, until it returns None."""
    _settings.completer = _optional_callable(function, "completer")


def get_completer() -> "Completer | None":
    """Return the function that completes words."""
    return _settings.completer


def set_completer_delims(string: str, /) -> None:
    """Choose the characters that separate words."""
    _settings.delimiters = _text(string)


def get_completer_delims() -> str:
    """Return the characters that separate words."""
    return _settings.delimiters


def get_completion_type() -> int:
    """Return the code of the key that asked for a completion."""
    return ord("\t") if _settings.editor else 0


def set_startup_hook(function: "Hook | None" = None, /) -> None:
    """Have a function called before each line is read."""
    _settings.startup_hook = _optional_callable(function, "startup_hook")


def set_pre_input_hook(function: "Hook | None" = None, /) -> None:
    """Have a function called after the startup hook."""
    _settings.pre_input_hook = _optional_callable(function, "pre_input_hook")


def get_line_buffer() -> str:
    """Return the line that is being edited, or else the last one."""
    return "".join(_settings.editor.buffer) if _settings.editor else _settings.line


def get_endidx() -> int:
    """Return where the word that is being completed ends."""
    return int(_settings.editor.pos) if _settings.editor else 0


def get_begidx() -> int:
    """Return where the word that is being completed starts."""
    return get_endidx() - len(_settings.editor.get_stem()) if _settings.editor else 0


def insert_text(string: str, /) -> None:
    """Insert text at the cursor."""
    if _settings.editor:
        _settings.editor.insert(_text(string))
    else:
        _settings.line += _text(string)


def redisplay() -> None:
    """Show the line as it is now."""
    if _settings.editor:
        _settings.editor.refresh()


def _run_hooks() -> None:
    for hook in _settings.startup_hook, _settings.pre_input_hook:
        if hook:
            hook()


def _make_editor() -> "Any":
    """Return None if the terminal is too simple for editing."""
    completer = _settings.completer
    try:
        library = __import__("_pyrepl.readline").readline
    except ImportError:
        return None
    finally:
        _settings.completer = completer  # that import brings rlcompleter, which sets its own
    try:
        console = library.Console(0, 1, encoding=sys.stdin.encoding)
    except library._error:
        return None
    # It would read ahead, and the lines after this one would be lost with it.
    console._UnixConsole__read = lambda count: os.read(0, count)
    config = library.ReadlineConfig(_settings.completer, frozenset(_settings.delimiters))
    editor = library.ReadlineAlikeReader(console=console, config=config)
    editor.can_colorize = False
    editor.history = _settings.history.copy()
    return editor


def _read_line(prompt: str) -> str | None:
    """Do the work of input() on a terminal, or return None to leave it to input()."""
    if _settings.editor or not (editor := _make_editor()):
        return None
    editor.ps1 = prompt
    _settings.editor = editor
    try:
        line = _settings.line = str(editor.readline(_run_hooks))
    finally:
        _settings.editor = None
    if _settings.adds_history and line and _settings.history[-1:] != [line]:
        _settings.history.append(line)
    return line
