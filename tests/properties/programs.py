"""Generates varied programs and runs them.

usage: programs.py FIRST_SEED COUNT     prints a digest of what each program logs
       programs.py --show SEED          prints one program, which prints its log

They pile up control flow, scopes, special methods and built-in types. The log has each error's
message and line, and how many objects are alive. programs.expected was recorded from CPython 3.13.16.
"""

import gc
import sys

PRELUDE = """
import sys
alive = fuel = 0
def log(*values):
    shown = repr(values)
    lines.append(("?" if " at 0x" in shown else shown[:300], alive))
    return values[0]
def failed(error):
    place = error.__traceback__
    log(type(error).__name__, str(error), place and place.tb_lineno, type(error.__context__).__name__)
def more():
    global fuel
    fuel += 1
    return fuel % 4 and fuel < 300
def is_spent(*values):
    return fuel > 400 or len(repr(values)) > 500
def small(value):
    return value[:8] if isinstance(value, (str, bytes, list, tuple)) else value % 1009
class Box:
    __match_args__ = ("value",)
    def __init__(self, value=0):
        global alive
        alive += 1
        self.value = value
    def __del__(self):
        global alive
        alive -= 1
    def __repr__(self): return f"{type(self).__name__}({self.value!r})"
    def __bool__(self): return log(bool(self.value), "bool")
    def __index__(self): return log(2, "index")
    def __eq__(self, other): return self.value == other
    def __lt__(self, other): return [other] * bool(self.value)
    def __hash__(self): return 1
    def __add__(self, other): return NotImplemented if isinstance(other, str) else Box(other)
    def __radd__(self, other): return log(other, "radd")
    def __iter__(self): return iter((self.value, 1))
    def __getitem__(self, key): return log(key, "get")
    def __setitem__(self, key, value): log(key, value)
    def __call__(self, *values, **named): return log(values, named)
    def __format__(self, spec): return spec
    def __enter__(self): return log(self.value, "enter")
    def __exit__(self, kind, error, place): return log(self.value, kind)
    def __await__(self): return (yield self.value)
    async def __aenter__(self): return await self
    async def __aexit__(self, kind, error, place): return await self
    @property
    def twice(self): return self.value, self.value
class Crate(Box):
    def __radd__(self, other): return Crate(super().__radd__(other))
    def __iadd__(self, other): return log(self, other)
    def __getattr__(self, name): return name
def bind(p, /, q=2, *rest, r=3, **named): return p, q, rest, r, named
def strict(p, q, *, r=0): return p, q, r
def each(*values):
    try:
        for value in values: log((yield value))
    finally: log("each", sys.exception())
    return len(values)
async def stream(*values):
    try:
        for value in values: yield await Box(value)
    finally: log("stream")
def drive(runner, ending):
    try:
        for sent in (None, 1, None, "x", None, None, 2, None)[: 2 + ending % 7]: log(runner.send(sent))
        log(runner.throw(KeyError(ending)) if ending % 2 else runner.close())
    except Exception as error: failed(error)
    for _ in range(50):
        try: return runner.close()
        except Exception as error: failed(error)
"""

# A capital stands for one of its forms, which are split at " ; ". The first three do not recurse.
# I is an int, S a str, L a list, D a dict, E anything, C a condition, T a target and P a pattern.
FORMS = {
    "I": """i ; j ; N ; (I + I) ; (I - I) ; (I * N) ; (I // I) ; (I % I) ; (I & I) ; (I ^ I) ; (-I) ; (~I)
        ; (I >> 2) ; (I << 61) ; len(L) ; len(S) ; S.find(S) ; S.count(S) ; L.count(E) ; abs(I) ; int(R)
        ; min(I, I) ; sum(k for k in range(I % 5) if C) ; (I if C else I) ; round(R) ; (C + C) ; log(I)""",
    "N": "0 ; 1 ; 2 ; 3 ; (-1) ; 7 ; 255 ; 4611686018427387903 ; 18446744073709551616",
    "R": """0.5 ; (-0.0) ; 1e40 ; (I / I) ; (R * R) ; (R + I) ; (R % R) ; (R // 0.25) ; float(I)
        ; round(R, 1) ; max(R, I)""",
    "S": """s ; 'ab' ; 'é€ ' ; '' ; (S + S) ; S[I:I] ; S[::-1] ; S[I] ; (S * (I % 3)) ; S.upper() ; str(I)
        ; S.strip(S) ; S.replace(S, S, 2) ; S.join(map(str, range(I % 4))) ; f'{I:>{I % 6}}{S!r}'
        ; f'{R:.3g}{I:#x}' ; ('%s|%5d' % (S, I)) ; '{1}{0!a}'.format(S, I) ; S.center(I % 9, '*')
        ; S.encode().decode('latin-1') ; S.partition('b')[I % 3] ; type(E).__name__ ; S.title()""",
    "L": """xs ; [1, 2, 3] ; [j, s] ; [E, E] ; (L + L) ; L[I:] ; L[I:I:I] ; [*L, E] ; list(Q) ; S.split(S)
        ; sorted(Q) ; sorted(L, key=lambda k: I, reverse=C) ; [E for T in Q] ; sorted({I, I, I})
        ; [(k, E) for k in Q if C for T in Q] ; [f() for f in [lambda: k for k in Q]] ; list(D.items())
        ; [[k for k in Q] for k in Q] ; sorted({I for k in Q} - {I}) ; [i for i in Q]""",
    "D": """d ; {'q': 1} ; {} ; {E: E, S: E} ; {**D, 'r': E} ; (D | D) ; dict(zip(Q, Q)) ; dict(D, p=E)
        ; {k: E for k in Q} ; dict.fromkeys(Q)""",
    "Q": """xs ; range(3) ; s ; L ; D ; each(E, E) ; zip(Q, Q) ; enumerate(Q, I) ; reversed(L) ; Box(E)
        ; (E for T in Q if C) ; map(bind, Q) ; filter(None, Q) ; (E, E) ; range(I % 7, 1, -2) ; D.values()""",
    "C": """(i < j) ; (a is None) ; more() ; (I < I) ; (I <= R < I) ; (E == E) ; (E in Q) ; (not E)
        ; (S >= S) ; (C and C) ; (C or C) ; isinstance(E, (int, Box)) ; any(Q) ; all(C for k in Q)""",
    "E": """a ; b ; None ; I ; I ; S ; L ; D ; C ; R ; Box(E) ; Box(I) ; Crate(E) ; (E, E) ; (E + E) ; (E < E)
        ; (E and E) ; (E or E) ; (E if E else E) ; L[I] ; D[S] ; D.get(E, E) ; Box(E)[E:E, E] ; Box(E).twice
        ; (E).value ; bind(E, A) ; strict(E, A) ; Box()(A) ; (lambda p, q=E: (p, E))(A) ; log(E) ; max(Q)
        ; next(iter(Q), E) ; L[Box()] ; f'{Box():{S}}' ; divmod(I, I) ; tuple(Q)""",
    "A": "E ; E, E ; q=E ; *Q ; **D ; E, r=E ; *Q, q=E, **D ; E, *Q, E ; z=E, q=E",
    "T": "a ; b ; a ; b ; (a, b) ; (a, *b) ; [T, T] ; Box().value ; Box()[I]",
    "P": """1 ; 'ab' ; None ; [P, P] ; [a, *_] ; [*b, P] ; {'q': P} ; {'r': a, **b} ; Box(P) ; Box(value=a)
        ; int(b) ; str() ; (0 | 2 | True) ; (P as c) ; []""",
    "X": "KeyError ; TypeError ; ZeroDivisionError ; Exception ; (ValueError, LookupError)",
    # One line. Y suspends, and J jumps.
    "U": """T = E ; T = T = E ; a, b = b, a ; a, b, i = E, a, j ; i = small(I) ; j = small(I) ; i += 1
        ; s = small(S) ; s += 'a' ; xs = small(L) ; xs.append(I) ; xs[I] = I ; xs[I:I] = [I] ; del xs[I]
        ; d[S] = I ; d.pop(S) ; d['q'] += I ; a += Box(I) ; Crate(E).value += E ; log(E) ; log(E, E) ; E
        ; log(a, b, i, j, s, xs, d) ; log(a, (a := Box(I)), a) ; log(i + (i := j) + i) ; del c ; log(c) ; c = Box(I) ; a = b = 0
        ; assert C, E ; raise KeyError(I) ; raise TypeError from KeyError(I) ; raise ; Y ; Y ; J ; J
        ; raise ExceptionGroup(S, [KeyError(I), TypeError(I)]) ; log(sys.exception()) ; log(sorted(locals()))""",
    # A compound statement. / starts a clause, and then come a block (:B), a loop's (:O), one that
    # may not jump (:H), or the body of a function (:F), a generator (:G) or a coroutine (:K).
    "W": """if E:B ; if C:B/elif C:B/else:B ; for T in Q:O ; for i in range(5):O/else:B ; while more():O
        ; while more() and E:O/else:B ; try:B/except X as error:B/else:B ; try:B/finally:B
        ; try:B/except X:B/except Exception:B/finally:B ; try:B/except* KeyError:H/except* X as c:H
        ; with Box(E) as T:B ; with Box(C), Box(I) as T:B ; match E:M ; def f(a, b=E):F/log(f(A))
        ; def f(a):G/drive(f(E), I % 14) ; async def f(b):K/drive(f(E), I % 14)
        ; def f(b):G/for T in f(E):O ; class Local(Box):Z/log(Local.a, Local(E).twice)""",
    "M": "case P:B/case P if C:B ; case P:B/case P:B/case _:B",
}
CHOICES = {mark: " ".join(forms.split()).split(" ; ") for mark, forms in FORMS.items()}
SUSPENSIONS = {
    "F": ["log(I)"],
    "G": ["T = yield E", "log(E, (yield E), E)", "log((yield from each(E, E)))", "yield from Q"],
    "K": ["T = await Box(E)", "log([k async for k in stream(E, E)])", "async with Box(E) as T: U"],
}


class Generator:
    def __init__(self, seed):
        self.state = seed * 2654435761 + 1

    def below(self, limit):
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (self.state >> 33) % limit

    def pick(self, choices):
        return choices[self.below(len(choices))]

    def fill(self, form, depth):
        pieces = []
        for index, letter in enumerate(form):
            beside = form[max(index - 1, 0) : index] + form[index + 1 : index + 2]
            if letter in CHOICES and not any(map(str.isalnum, beside)):
                choices = CHOICES[letter] if depth > 0 or letter == "N" else CHOICES[letter][:3]
                letter = self.fill(self.pick(choices), depth - 1 - self.below(2))
            pieces.append(letter)
        return "".join(pieces)

    def line(self, kind, jumps):
        form = self.pick(CHOICES["U"])
        if form == "Y":
            form = self.pick(SUSPENSIONS.get(kind, ["pass"])).replace(": U", ": log(E)")
        if form == "J":
            form = "if C: " + self.pick(jumps) if jumps else "pass"
        return self.fill(form, 3)

    def body(self, kind, depth):
        lines = [] if self.below(2) else ["i, j, s, xs, d = 3, -2, 'a b', [0, 5], {'q': 4}"]
        lines = lines or ["nonlocal i, j, s, xs, d"]
        lines += self.block(kind, ["return E"], depth)
        return lines + ["yield a"] * (kind == "G")

    def suite(self, mark, kind, jumps, depth):
        if mark == "M":
            return self.clauses(self.pick(CHOICES["M"]), kind, jumps, depth + 1)
        if mark == "Z":
            return [self.fill(form, 2) for form in ("a = E", "twice = property(lambda self: E)")]
        if mark in SUSPENSIONS:
            return self.body(mark, depth)
        jumps = {"B": jumps, "O": [*jumps, "break", "continue"], "H": []}[mark]
        return ["if is_spent(a, b, xs, d): break", "more()"] * (mark == "O") + self.block(
            kind, jumps, depth
        )

    def clauses(self, form, kind, jumps, depth):
        lines = []
        for clause in form.split("/"):
            if clause[-2] != ":":
                lines.append(self.fill(clause, 2))
                continue
            lines.append(self.fill(clause[:-1], 2))
            lines += indented(self.suite(clause[-1], kind, jumps, depth - 1))
        return lines

    def block(self, kind, jumps, depth):
        lines = []
        for _ in range(1 + self.below(3)):
            if depth > 0 and self.below(2):
                statement = self.clauses(self.pick(CHOICES["W"]), kind, jumps, depth)
            else:
                statement = [self.line(kind, jumps)]
            lines += guarded(statement) if self.below(3) else statement
        return lines

    def program(self):
        main = ["i, j, s, xs, d = 1, 2, 'abc', [3, 1, 2], {'q': 1}"]
        for _ in range(3):
            main += guarded(self.block("F", [], 3))
        calls = guarded(["main(n, Box(n))"])
        return "\n".join(
            [PRELUDE, "def main(a, b):", *indented(main), "for n in range(3):", *indented(calls)]
        )


def indented(lines):
    return ["    " + line for line in lines]


def guarded(lines):
    return ["try:", *indented(lines), "except Exception as error: failed(error)"]


def compiled(seed):
    """The first of the seed's programs that Python accepts: a few break its rules of scope."""
    generator = Generator(seed)
    while True:
        source = generator.program()
        try:
            return source, compile(source, "generated", "exec")
        except SyntaxError:
            continue


def digest(seed):
    lines = []
    exec(compiled(seed)[1], {"lines": lines})
    result = int.from_bytes(repr(lines).encode()) % (2**61 - 1)
    gc.collect()
    return result


# When a cycle is collected is not specified, and neither is the end of a generator that goes on.
gc.disable()
sys.unraisablehook = id
if sys.argv[1] == "--show":
    print("import gc; gc.disable(); lines = []" + compiled(int(sys.argv[2]))[0])
    print("print(*lines, sep='\\n')")
else:
    for seed in range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2])):
        print(seed, digest(seed), flush=True)
