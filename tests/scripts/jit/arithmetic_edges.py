# Each expression is first run on one kind of operand, so that it is compiled for that kind, and then
# on the edges of every representation. The digests compare the results with CPython's.
INTS = [sign * (2**bits + step) for bits in (31, 53, 62, 63, 64) for step in (-1, 0) for sign in (1, -1)]
INTS += [0, 1, -1, 3, -(2**62) - 1, 2**127, True]
FLOATS = [0.0, -0.0, 0.5, -3.0, 2.0**-127, 2.0**-128, 2.0**53, 2.0**62, -(2.0**63), 2.0**129]
FLOATS += [5e-324, 1.7e308, float("inf"), float("nan")]
KINDS = {
    (7, 3): [(a, b) for a in INTS for b in INTS],
    (2**63 + 5, 2**63 + 1): [(a, b) for a in INTS[8:] for b in INTS[8:]],
    (1.5, 2.5): [(a, b) for a in FLOATS for b in FLOATS],
    (7, 2.5): [(a, b) for a in INTS for b in FLOATS],
    (1.5, 3): [(b, a) for a in INTS for b in FLOATS],
}
EXPRESSIONS = """a + b; a - b; a * b; a / b; a // b; a % b; a < b; a == b; a >= b; -a; abs(a); int(a)
float(a); min(a, b); divmod(a, b); a + 1; a - 1; a * -2; a // 4; a // -1; a % 8; a % -7; a / 3; a ** 2
a & b; a | b; a ^ b; ~a; a >> (b & 127); a << (b & 127); a << 1; a >> 63; a * b % 1000003
(a * b + a) & 0xFFFFFFFF; (a * b - b) & 0xFFFFFFFFFFFFFFFF; (a << 13 ^ a) & 0xFFFFFFFFFFFFFFFF
((a + b) & 0xFFFFFFFFFFFFFFFF) >> 7; (a & 0xFFFFFFFFFFFFFFFF) < b; (a - b) % 2**64; not a"""
SOURCE = """
def evaluate(a, b):
    return {}
"""


def outcome(function, a, b):
    try:
        return function(a, b)
    except (ArithmeticError, TypeError, ValueError) as error:
        return type(error).__name__


def results_after(usual, expression, pairs):
    # A failed guard makes the code more general, so it is made anew every so often.
    for start in range(0, len(pairs), 64):
        namespace = {}
        exec(SOURCE.format(expression), namespace)
        function = namespace["evaluate"]
        if [outcome(function, *usual) for _ in range(3)][0] == "TypeError":
            return
        yield [outcome(function, a, b) for a, b in pairs[start : start + 64]]


for expression in EXPRESSIONS.replace("\n", "; ").split("; "):
    results = [list(results_after(usual, expression, pairs)) for usual, pairs in KINDS.items()]
    print(expression, int.from_bytes(repr(results).encode()) % (2**61 - 1))


def squares_that_differ_from_pow(count):
    """A product is not always the same as `pow` in its last bit."""
    import math

    wrong = 0
    for index in range(count):
        number = index / 7
        wrong += number**2 != math.pow(number, 2)
    return wrong


print(squares_that_differ_from_pow(50000))
