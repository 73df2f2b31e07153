"""Writes random programs: random_programs.py FOLDER COUNT [FIRST_SEED].

They are for compiling, not for running. They pile up control flow, scopes and foldable constants.
All of them parse, and the compiler refuses some.
"""

import sys

# A capital stands for one of its forms, and ~ may break the line. Forms are split at " ; ".
FORMS = {
    "N": "a ; b ; c ; x ; y ; z ; __p ; self ; __class__",
    "K": """0 ; 1 ; 2 ; (-1) ; 7 ; 300 ; (1>0) ; (not 1) ; ... ; 1.5 ; 0.0 ; 2j ; '' ; 'ab' ; 'é' ; b'xy'
        ; () ; (1, 2) ; 12345678901234567890123 ; __debug__ ; $""",
    "O": "+ ; - ; * ; / ; // ; % ; ** ; << ; >> ; & ; | ; ^",
    "C": "< ; == ; is ; is not ; in ; not in ; >=",
    "E": """(E O~ E) ; (K O K) ; (not E) ; (-E) ; (+K) ; (E C~ E) ; (E C E C~ E) ; (E is $)
        ; (E and~ E) ; (E or E or~ E) ; (E if~ E else~ E) ; N(E,~ k=E) ; (N~.m(E))
        ; N.m(*E, k=E, **E) ; (N~.at) ; E[E] ; K[K] ; N[E:] ; N[E:E:E, E] ; [E,~ E] ; (E, E)
        ; (E, *E) ; {E, E, E} ; [K, K, K] ; {E: E, K: E} ; {K: E, K: E, **E}
        ; (lambda N, *, k=E:~ E) ; (lambda: E) ; (N := E) ; [E for T in~ E]
        ; [E for T in E if~ E for T in [E]] ; {E: E for T in E for T in E if E}
        ; (E for T in E if E) ; {E async for T in E} ; (yield E) ; (await E) ; f'{N!r:>{N}}z'
        ; ('%s%%%-5r' % (E, E)) ; super().m(E) ; super(N, N).at ; (E in [K, K]) ; (E in {K, K})""",
    "T": "N ; N ; N ; N ; N.at ; N[E] ; N[E:E] ; (T, T) ; (T, *N, T) ; [T]",
    "P": """1 ; 'a' ; $ ; -1 ; N.at ; [P, P] ; [P, *_, Q] ; [*N, Q] ; {1: Q} ; {'k': P, **N}
        ; N(Q, k=Q) ; (P as N) ; (1 | 2 | P) ; ([a, b, c] | [b, c, a] | (b, 1, a, c)) ; {} ; []""",
    "Q": "N ; _ ; P",
    "S": """T = E ; T = T = E ; N, N = (E,~ E) ; N, N, N = N, N, N ; N O= E ; N.at O= E ; N[E:] O= E
        ; E ; E ; pass ; N: E = E ; N.at: E ; del N ; del N.at, N[E] ; return ; return E
        ; return (~K) ; J ; J ; raise ; raise E from E ; assert E, E ; import a.b.c as N
        ; from m import N ; G ; type N[u] = E ; self.y = E""",
    "G": "global N ; nonlocal N ; pass ; pass",
    "J": "break ; continue",
    "B": """if E:I ; if E:I/else:I ; if E:I/elif E:I/else:I ; if K:I/else:I ; while E:L ; while K:L
        ; while E:L/else:I ; for T in E:L ; for T in E:L/else:I ; async for T in E:L
        ; try:I/except E:I ; try:I/except E as N:I/except:I/else:I ; try:I/finally:I
        ; try:I/except:I/finally:I ; try:I/except* E as N:I/except* E:I/else:I ; with E:I
        ; with E as T, E:I ; async with E as T:I ; def N(a, b=E, *c, x: E = E) -> E:F
        ; async def N(self):F ; async def N[u: E, *v](a=E):F ; class N(E):F
        ; class N[u = E](E, k=E):F ; match E:M""",
    "M": "case P:I ; case P if E:I/case Q:I ; case P:I/case P:I/case _:I",
}
CHOICES = {mark: " ".join(forms.split()).split(" ; ") for mark, forms in FORMS.items()}


class Writer:
    def __init__(self, seed):
        self.state = seed
        self.in_loop = False

    def below(self, limit):
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (self.state >> 33) % limit

    def pick(self, choices):
        return choices[self.below(len(choices))]

    def expand(self, mark, depth):
        if mark == "~":
            return self.pick(["", "", "\n"])
        if mark == "$":
            return self.pick(["None", "None", "True", "False"])
        if mark not in CHOICES:
            return mark
        if mark == "J" and not self.in_loop:
            return "pass"
        if mark == "E" and (depth <= 0 or self.below(5) < 3):
            return self.expand(self.pick("NNK"), 0)
        form = self.pick(CHOICES[mark] if depth > 0 or mark not in "TP" else CHOICES[mark][:4])
        return "".join(self.expand(part, depth - 1) for part in form)

    def body(self, kind, indent, depth):
        outer = self.in_loop
        self.in_loop = kind == "L" or (outer and kind != "F")
        text = "".join("\n" + self.statement(indent, depth) for _ in range(1 + self.below(2)))
        self.in_loop = outer
        return text

    def block(self, mark, indent, depth):
        text = indent
        for part in self.pick(CHOICES[mark]):
            if part in "ILF":
                text += self.body(part, indent + " ", depth - 1)
            elif part == "M":
                text += "\n" + self.block("M", indent + " ", depth)
            else:
                text += "\n" + indent if part == "/" else self.expand(part, 2)
        return text

    def statement(self, indent, depth):
        if depth > 0 and self.below(3):
            return self.block("B", indent, depth)
        return indent + self.expand("S", 4)


def program(seed):
    writer = Writer(seed)
    opening = writer.pick(["", "", "", "from __future__ import annotations\n"])
    if writer.below(8) == 0:
        return opening + writer.statement("", 1) + "\n"
    header = writer.pick(["async def f(a, b):", "class k:\n async def f(self, x):"])
    return opening + header + writer.body("F", "  ", writer.below(4)) + "\n"


if __name__ == "__main__":
    first = int(sys.argv[3]) if len(sys.argv) > 3 else 0
    for seed in range(first, first + int(sys.argv[2])):
        with open(f"{sys.argv[1]}/{seed}.py", "w", encoding="utf-8") as file:
            file.write(program(seed))
