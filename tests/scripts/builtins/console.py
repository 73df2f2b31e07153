"""print and input go through sys.stdout and sys.stdin, whatever those are."""

import sys


class Terminal:
    def __init__(self, *lines):
        self.lines, self.log = list(lines), []

    def write(self, text):
        self.log.append(text)

    def flush(self):
        self.log.append("flush")

    def readline(self):
        return self.lines.pop(0)


terminal = sys.stdin = sys.stdout = Terminal("first\n", "last", "")
print(1, "two", flush=True)
answers = [input("name? "), input()]
try:
    input()
except EOFError as error:
    answers.append(str(error))
sys.stdout = None
print("dropped")
sys.stdout = sys.__stdout__
print(terminal.log, answers)
