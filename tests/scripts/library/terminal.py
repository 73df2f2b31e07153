# readline and curses, each driven through a terminal of its own.
import os
import pty
import sys

EDITING = """
import readline
words = ["apple", "banana"]
readline.parse_and_bind("tab: complete")
readline.set_completer(lambda text, n: [*(w for w in words if w.startswith(text)), None][n])
readline.add_history("earlier")
lines = [input("ready> ") for _ in range(3)]
readline.set_startup_hook(lambda: readline.insert_text("given "))
lines.append(input("ready> "))
print(lines, readline.get_current_history_length(), file=report)
"""

PASTING = """
import readline
print(input("ready> "), input(), input(), file=report)
"""

SCREEN = """
import curses
def main(screen):
    curses.init_pair(1, curses.COLOR_RED, curses.COLOR_BLACK)
    part = screen.derwin(3, 12, 1, 1)
    part.box()
    part.addstr(1, 1, "ready> ", curses.color_pair(1) | curses.A_BOLD)
    cell = screen.inch(2, 2)
    key = part.getkey()
    print(chr(cell & 255), curses.pair_number(cell), bool(cell & curses.A_BOLD), file=report)
    print(key, part.instr(1, 1, 5), part.getyx(), part.getmaxyx(), file=report)
    for wrong in (99, 0, "x"), (3,), ("a\\0",):
        try:
            part.addstr(*wrong)
        except (curses.error, TypeError, ValueError) as error:
            print(type(error).__name__, file=report)
curses.wrapper(main)
"""


def drive(program, *keys):
    sys.stdout.flush()
    report = os.dup(1)
    os.set_inheritable(report, True)
    child, terminal = pty.fork()
    if child == 0:
        source = f"report = open({report}, 'w', 1)\n{program}"
        settings = {"TERM": "xterm", "LINES": "24", "COLUMNS": "80"}
        os.execve(sys.executable, [sys.executable, "-c", source], settings)
    for typed in keys:
        shown = b""
        while b"ready>" not in shown:
            shown += os.read(terminal, 1)
        os.write(terminal, typed)
        while typed.endswith(b"\r") and os.read(terminal, 1) != b"\n":
            pass
    os.waitpid(child, 0)


drive(EDITING, b"ban\t\r", b"bc\x01a\r", b"\x10\x10\x10\r", b"text\r")
drive(PASTING, b"three\nlines\npasted\n")
drive(SCREEN, b"q")
