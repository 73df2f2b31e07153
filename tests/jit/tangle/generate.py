"""Generates programs whose hot code has tangled control flow, and prints a line for each.

What it prints must not depend on the JIT's settings, nor on which Python runs it.
"""

import argparse
import gc
import marshal
import random
import re
import sys
import zlib
from pathlib import Path

HERE = Path(__file__).parent
WORLD = (HERE / "world.py").read_text()
STORED_WORLD = marshal.dumps(compile(WORLD, "world.py", "exec"))
KINDS = ["PLAIN", "PLAIN", "PLAIN", "GENERATOR", "GENERATOR", "COROUTINE"]
SUSPENDING = {"GENERATOR": "YIELDING", "COROUTINE": "AWAITING"}
# What is called while no function of that kind has been made.
STAND_INS = {"PLAIN": "L", "GENERATOR": "(k for k in pair)", "COROUTINE": "Guard(1).__aenter__()"}


def read_rules(*names):
    text = "".join((HERE / f"{name}.txt").read_text() for name in names)
    rules = re.findall(r"^([A-Z]+): (.*(?:\n .*)*)", text, re.MULTILINE)
    return {word: re.split(r"; |\n +", choices) for word, choices in rules}


THEMES = [
    read_rules("common", *names.split())
    for names in ("", "objects", "numbers", "containers", "calls", "numbers crowded")
]


def indented(lines):
    return ["    " + line for line in lines]


class Generator:
    def __init__(self, seed, rounds):
        chance = random.Random(seed)
        self.below, self.pick = chance.randrange, chance.choice
        self.rounds = rounds
        self.rules = THEMES[seed % len(THEMES)] | {
            "LATE": [str(rounds * tenths // 10) for tenths in range(5, 10)]
        }
        self.calls = {kind: [] for kind in KINDS}

    def choose(self, word, depth):
        if word in self.calls:
            return self.pick(self.calls[word] or [STAND_INS[word]])
        is_leaf = depth > 0 or word in ("V", "W", "C", "L")
        return self.pick(self.rules[word]) if is_leaf else self.rules[word][0]

    def fill(self, form, depth):
        def expand(match):
            return self.fill(self.choose(match[0], depth), depth - 1)

        return re.sub(r"\b[A-Z]+\b", expand, form)

    def compound(self, kind, depth, in_loop):
        form = "ASYNCHRONOUS" if kind == "COROUTINE" else "COMPOUND"
        while form in self.rules:
            form = self.pick(self.rules[form])
        lines = []
        for head in re.split(r"\|(?=\w)", form):
            part = [self.fill(head.rstrip("*"), 3)]
            if head.endswith("as error:"):
                part.append("    note(describe(error))")
            if not head.startswith("match"):
                part += indented(self.block(kind, depth - 1, in_loop or head.endswith("*")))
            lines += indented(part) if head.startswith("case") else part
        return lines

    def way_out(self, kind, in_loop):
        word = "JUMPING" if in_loop and self.below(3) else "RETURNING" if kind else "FAILING"
        line = self.fill(word, 3)
        return [self.fill("if T:", 2), "    " + line] if self.below(6) else [line]

    def statement(self, kind, depth, in_loop):
        choice = self.below(12)
        if choice < 4 and depth > 0:
            return self.compound(kind, depth, in_loop)
        if choice == 4:
            return self.way_out(kind, in_loop)
        if choice == 6 and self.below(3) == 0:
            return [self.fill("if WHEN:", 2), self.fill("    UPSETTING", 2)]
        word = SUSPENDING.get(kind, "SIMPLE") if choice == 5 else "SIMPLE"
        return [self.fill(word, 3 + self.below(2))]

    def block(self, kind, depth, in_loop):
        count = 1 + self.below(4)
        return [line for _ in range(count) for line in self.statement(kind, depth, in_loop)]

    def function(self, name, kind):
        body = [
            "global shared",
            *self.rules["START"],
            *self.block(kind, 1 + self.below(3), False),
            *["yield c"] * (kind == "GENERATOR"),
            self.fill("return note(STATE) or tame(a + c)" if self.below(2) else "return L", 1),
        ]
        self.calls[kind].append(f"{name}(r, L, L)")
        return [f"{'async ' * (kind == 'COROUTINE')}def {name}(r, a, b):", *indented(body)]

    def main_loop(self):
        body = [*self.block(None, 3, True), self.fill("note(CALL), note(STATE)", 2)]
        return [
            "r, a, b = 0, 1, 2",
            *self.rules["START"],
            f"for r in range({self.rounds}):",
            "    try:",
            *indented(indented(body)),
            "    except Exception as error:",
            "        note(describe(error))",
            "        a, b, c, d = r, 2, 3, r % 3",
            *indented(indented(self.rules["START"])),
        ]

    def program(self):
        lines = []
        for index in range(self.below(4)):
            lines += self.function(f"f{index}", self.pick(KINDS))
        if self.below(4):
            lines += ["def main():", "    global shared", *indented(self.main_loop()), "main()"]
        else:
            lines += self.main_loop()
        return "\n".join(lines)


def digest(program):
    names = {}
    exec(marshal.loads(STORED_WORLD), names)  # fresh code, which the JIT has not seen
    exec(program, names)
    sys.settrace(None), sys.setprofile(None)
    return zlib.crc32(repr(names["notes"]).encode())


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("first", type=int, help="the first seed")
parser.add_argument("count", type=int, nargs="?", help="without it, the one program is shown")
parser.add_argument("--rounds", type=int, default=40, help="of each program's main loop")
options = parser.parse_args()

# The moment of a collection differs between Pythons, and a generator may object to being closed.
gc.disable()
sys.unraisablehook = id
if options.count is None:
    print(
        "import gc; gc.disable()",
        WORLD + Generator(options.first, options.rounds).program(),
        sep="\n",
    )
    print('print(*notes, sep="\\n")')
for seed in range(options.first, options.first + (options.count or 0)):
    print(seed, digest(Generator(seed, options.rounds).program()), flush=True)
    gc.collect(0)
