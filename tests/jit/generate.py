"""Generates programs that change types, classes and globals inside hot loops, and runs them.

usage: pyvm generate.py FIRST_SEED COUNT     prints a line for each program
       pyvm generate.py --show SEED          prints one program

What it prints must not depend on the JIT's settings, nor on which Python runs it.
"""

import sys

PRELUDE = """
import math, sys
LIMIT = 3
counter = 0
events = []

class Base:
    kind = 1
    def __init__(self, x, y=2):
        self.x = x
        self.y = y
    def value(self, by=1):
        return self.x * by
    @property
    def total(self):
        return self.x + self.y
    @total.setter
    def total(self, total):
        self.y = total
    @classmethod
    def make(cls, x):
        return cls(x)
    def __add__(self, other):
        if not isinstance(other, Base):
            return NotImplemented
        return Base(self.x + other.x, self.y)
    def __getitem__(self, index):
        return (self.x, self.y)[index]
    def __enter__(self):
        return self.x
    def __exit__(self, kind, error, traceback):
        return self.kind == 2

class Child(Base):
    kind = 2
    def __init__(self, x, y=0.5):
        self.z = x
        super().__init__(x, y)
    def value(self, by=1):
        return super().value(by) + 1

class Slotted:
    __slots__ = ("x", "y", "total")
    kind = 3
    def __init__(self, x, y=1):
        self.x, self.y, self.total = x, y, 0
    def value(self, by=1):
        return self.y - by

class Ring:
    def __init__(self, size):
        self.size, self.seen = size, {}
    def __contains__(self, item):
        return item == self.size if self.size < 5 else self.size
    def __setitem__(self, key, value):
        self.seen[key] = value
    def __eq__(self, other):
        return self.size == other.size if other.size else NotImplemented
    def __lt__(self, other):
        return self.size < other.size
    def __rmul__(self, factor):
        return factor * self.size if self.size != 2 else NotImplemented
    def __neg__(self):
        return Ring(-self.size)
    def __call__(self, value, *, by=2):
        return value + by * self.size
    def __iter__(self):
        return self
    def __next__(self):
        if self.size <= 0:
            raise StopIteration
        self.size -= 1
        return self.size

class Mortal(Base):
    def __del__(self):
        events.append(counter)

def helper(a, b=2, *rest, scale=1):
    return (a + b) * scale if a < b else len(rest) - a

def forward(*args, **options):
    return helper(*args, **options)

def widen(first, *rest, **options):
    scale = options.pop("by", 1)
    return forward(first, *rest, **{"scale": scale, **options}) + len(options)

def inspect(*args, **options):
    return len(sys._getframe().f_locals["options"]) + len(args) + ("x" in options)

def lookup(table, key):
    try:
        return table[key]
    except IndexError:
        return -1
    except (KeyError, TypeError):
        if key == 4:
            return sys.exception().__traceback__.tb_lineno
        return 1 // key if key > 4 else bump(key)

def attribute(owner):
    for name in ("z", "extra"):
        try:
            return owner.z if name == "z" else getattr(owner, name)
        except AttributeError:
            continue
    return 0

def classify(subject):
    match subject:
        case (first, second):
            return first - second
        case [first, *rest]:
            return first + len(rest[::-2])
    return 0

def pair(a, b):
    return b, a

def bump(by):
    global counter
    counter += 1
    return by

def peek(name):
    return sys._getframe(1).f_locals[name]

def relay(name):
    return sys._getframe(1).f_lineno + len(name)

def count(limit, step):
    total = 0
    for index in range(limit):
        total += (yield total + index * step) or 1

def adder(amount):
    def add(value):
        nonlocal amount
        amount += 1
        return value + amount
    return add

def tame(value):
    if isinstance(value, int):
        return value if -2**70 < value < 2**70 else value % 1009
    return value if isinstance(value, float) else 7

def show(value):
    if isinstance(value, (Base, Slotted)):
        return type(value).__name__, getattr(value, "x", None), getattr(value, "y", None)
    return value
"""

NUMBERS = ["a", "b", "c", "i", "LIMIT", "counter"]
CONSTANTS = "0 1 2 3 7 -1 -5 255 1000003 2**31 2**61 2**62 0.5 -2.25 1e300 True".split()
MASKS = ["0xFF", "0xFFFFFFFF", "0xFFFFFFFFFFFFFFFF"]
OPERATORS = ["+", "+", "-", "*", "//", "%", "/", "&", "|", "^"]
RELATIONS = ["<", "<=", "==", "!=", ">", ">="]
CLASSES = ["Base", "Base", "Child", "Slotted", "Mortal"]

# N is a number, O an object, T a test, K a class, C a constant, M a mask and V a variable.
NUMBER_FORMS = """O.x; O.y; O.total; O.kind; O.value(); O.value(by=N); O[i % 2]; helper(N); helper(N, N, N)
helper(N, scale=2); bump(N); add(N); items[i % len(items)]; items[-1]; table[i % 3]; len(items); -N; ~i
table.get(i % 5, N); abs(N); min(N, N); max(N, N, 1); int(N); float(N); (N if T else N); (N >> i % 5)
(N << i % 7); ((N * 0x9E3779B97F4A7C15 + N) & M); ((N << 13) & M ^ i); divmod(N, 7)[i % 2]; pair(N, N)[0]
math.sqrt(abs(N)); sum(k * N for k in range(i % 4)); ord(text[i % len(text)]); data[i % 4]; (T); N ** 2
next(numbers); numbers.send(N); len(f"{ N }"); len([k for k in items if k > N]); relay("a")
float(C).real; (N).imag; (C * 0x9E3779B97F4A7C15 & M).bit_length(); max(C, 0.5).is_integer(); (N is None)
forward(N); forward(N, N, scale=N); forward(*items[:i % 4]); forward(N, **extra); widen(N, by=N); widen(N, N, scale=3)
inspect(N, x=N); (lambda u, w=N: u - w + a)(N); (lambda: N)(); bound(N); ring(N); ring(N, by=N); N * Ring(i % 4)
(-Ring(i)).size; {"u": N, "w": N}["w"]; sum((N, *items)); sum(k for k in items if k > N); max(k * N for k in items)
min((k % 3, N) for k in range(i % 5))[1]; any(k > N for k in items); all(k - N for k in table.values()); get(i % 5, N)
len(sorted(k * N for k in items)); len("".join(str(k) for k in items if T)); sum(sum(k + m for m in items) for k in (1, N))
sum(Ring(k) < Ring(N) for k in range(3)); max(Ring(k) for k in items).size; tuple(relay("ab") * k for k in items)[-1]
lookup(table, i % 7); lookup(items, i % 5); lookup(table, N); attribute(O); classify(items[i % 3 :: 1]); classify(pair(N, N) if T else text); text.find("x", i % 3); round(N, ndigits=i % 2); len(text.split("y", maxsplit=1))""".replace(
    "\n", ";"
)
OBJECT_FORMS = (
    "p; p; q; q; K(N); K(N, N); Child.make(N); (p if T else q); (p + q); things[i % len(things)]"
)
TEST_FORMS = "N R N; N R N; N; not N; T and T; T or T; N in table; p is q; isinstance(O, K); text < 'b'; N R N R N; N in ring; Ring(i % 3) == Ring(i % 2); Ring(N) < ring"
STATEMENTS = """V = tame(N)
V = tame(N)
V = N % 1000
V += 1
a, b = pair(b, tame(N))
p = O
q = O
p.x = tame(N)
q.y = tame(N)
p.total = tame(N)
items[i % len(items)] = tame(N)
items.append(tame(N)); del items[0]
table[i % 3] = tame(N)
data[i % 4] = i % 200
text = (text + "xy"[i % 2])[-4:]
things[i % len(things)] = O
c = tame(peek("a"))
ring[i % 3] = tame(N)
spot = (tame(N), spot[0])
spot = pair(a, b) if T else (c, 1)
bound = (lambda: a) if T else (lambda u=1: b); log.append(bound())
kept = [spot, lambda: spot] if T else kept
log.append(N)""".splitlines()
UPSETS = """LIMIT = C
V = C
items[0] = C
p.x = C
p.extra = 1
del q.y
p.__dict__["x"] = C
p.__class__ = Child
Base.kind = C
Base.value = lambda self, by=1: 5
Child.total = property(lambda self: 9)
helper.__defaults__ = (C,)
helper.__kwdefaults__["scale"] = 3
globals()["abs"] = lambda value: 4
globals()["pair"] = lambda a, b: [a, b]
add = adder(C)
table[None] = 1
text = "\\u20ac" + text
sys._getframe().f_locals["b"] = C
extra["scale"] = C
ring.size = C
bound = q.value
table[i] = 0
table.pop(1, None)
Ring.__lt__ = lambda self, other: 2
forward.__code__ = (lambda *args, **options: 3).__code__
globals()["sum"] = len
globals()["any"] = list
q = Slotted(C)""".splitlines()


class Generator:
    def __init__(self, seed):
        self.state = seed * 2654435761 + 12345

    def below(self, limit):
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (self.state >> 33) % limit

    def pick(self, choices):
        return choices[self.below(len(choices))].strip()

    def number(self, depth):
        if depth <= 0 or self.below(4) == 0:
            return self.pick(NUMBERS if self.below(4) else CONSTANTS).join("()")
        if self.below(2):
            return f"({self.number(depth - 1)} {self.pick(OPERATORS)} {self.number(depth - 1)})"
        return self.fill(self.pick(NUMBER_FORMS.split(";")), depth - 1)

    def part(self, letter, depth):
        if letter == "N":
            return self.number(depth)
        if letter == "O":
            return self.fill(self.pick(OBJECT_FORMS.split(";")) if depth > 0 else "p", depth - 1)
        if letter == "T":
            return self.fill(
                self.pick(TEST_FORMS.split(";")) if depth > 0 else "N", depth - 1
            ).join("()")
        tables = {"K": CLASSES, "C": CONSTANTS, "M": MASKS, "R": RELATIONS, "V": NUMBERS[:3]}
        return self.pick(tables[letter])

    def fill(self, form, depth):
        pieces = []
        for index, letter in enumerate(form):
            alone = (
                not form[index + 1 : index + 2].isalnum() and not form[index - 1 : index].isalnum()
            )
            pieces.append(self.part(letter, depth) if alone and letter in "NOTKCMRV" else letter)
        return "".join(pieces)

    def compound(self):
        return self.pick(
            [
                "if T:",
                "if T:",
                "for k in range(i % 4):",
                "for k, c in enumerate(items[:3]):",
                "for k, b in zip(items[:2], (1, 2.5, 3)):",
                "for k, a in list(table.items()):",
                "for c in count(3, 2):",
                "with O as b:",
                "for k, a in table.items():",
                "for k, b, c in zip(table, reversed(items[:4]), range(2, 9)):",
                "for k in reversed(range(i % 4)):",
                "for k in Ring(i % 4):",
            ]
        )

    def block(self, depth, rounds):
        lines = []
        for _ in range(1 + self.below(4)):
            choice = self.below(10)
            if choice < 2 and depth > 0:
                lines += [self.fill(self.compound(), 2), *indented(self.block(depth - 1, rounds))]
            elif choice == 2:
                lines += [
                    f"if i == {self.below(rounds)}:",
                    "    " + self.fill(self.pick(UPSETS), 0),
                ]
            else:
                lines += guarded([self.fill(self.pick(STATEMENTS), 2)])
        return lines

    def program(self):
        rounds = 20 + self.below(100)
        body = [line for _ in range(2) for line in guarded(self.block(2, rounds))]
        if self.below(4) == 0:
            body.append("yield a")
        main = [
            "global LIMIT",
            "a, b, c = 1, 2.5, 3",
            "p, q, add, numbers = Base(1), Child(2), adder(1), count(10**6, 2)",
            "next(numbers)",
            "items, table, text, data = [1, 2, 3], {0: 1, 1: 2, 2: 3}, 'abc', bytearray(4)",
            "things, log = [p, q, Base(3)], []",
            "ring, extra, spot, kept, bound, get = Ring(3), {}, (1, 2), [0], p.value, table.get",
            f"for i in range({rounds}):",
            *indented(body),
            "    log.append((a, b, c, len(events), spot[1], kept[0] is spot))",
            "results.append((log, items, table, text, data, show(p), show(q), counter, ring.seen))",
        ]
        return "\n".join([PRELUDE, "def main():", *indented(main), "list(main() or ())", ""])


def indented(lines):
    return ["    " + line for line in lines]


def guarded(lines):
    handler = "    log.append((type(error).__name__, error.__traceback__.tb_lineno))"
    if len(lines[0]) % 3 == 0:
        lines = ["try:", *indented(lines), "except (TypeError, ZeroDivisionError):", "    c += 1"]
    return ["try:", *indented(lines), "except Exception as error:", handler]


def digest(seed):
    results = []
    exec(Generator(seed).program(), {"results": results})
    return int.from_bytes(repr(results).encode()) % (2**61 - 1)


sys.set_int_max_str_digits(0)  # A few programs multiply their way past the limit.
if sys.argv[1] == "--show":
    print("results = []", Generator(int(sys.argv[2])).program(), "print(results)", sep="\n")
else:
    for seed in range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2])):
        print(seed, digest(seed), flush=True)
