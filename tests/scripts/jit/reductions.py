"""Generator expressions that built-ins consume give what real generators would."""

import sys


def through_generator(consumer, items):
    generator = (item for item in items)
    return consumer(generator)


def outcome(function, *arguments):
    try:
        return repr(function(*arguments))
    except Exception as error:
        names, entry = [], error.__traceback__
        while entry:
            names.append(entry.tb_frame.f_code.co_name)
            entry = entry.tb_next
        return type(error).__name__, str(error), "<genexpr>" in names


class Odd:
    def __radd__(self, other):
        return other + 0.25

    def __bool__(self):
        return sys._getframe(1).f_code.co_name == "<genexpr>"

    def __lt__(self, other):
        return False

    __gt__ = __lt__

    def __repr__(self):
        return "Odd"


SAMPLES = [
    [],
    [3, 1, 2],
    [True, 0, True],
    [0.1] * 10,
    [1, 1e100, 1.0, -1e100, 2],
    [2**61, 2**61, 2**61, 0.5],
    [1, Odd(), 0.1, 1e100, 0.1, -1e100],
    [0.1, 0.2, Odd(), 1e100, 0.1, -1e100],
    [float("inf"), 1.0, -float("inf")],
    [-0.0, -0.0],
    [(1, "b"), (1, "a"), (0.5, "c")],
    ["b", "a", "c"],
    [1, "a"],
    [0, None, "", Odd(), 4],
]

for name in ["sum", "min", "max", "any", "all", "list", "tuple", "sorted", "'-'.join"]:
    results = []
    for items in SAMPLES:
        direct = eval(f"lambda items: {name}(item for item in items)")
        expected = outcome(through_generator, eval(name), items)
        assert all(outcome(direct, items) == expected for _ in range(20)), (name, items)
        results.append(expected if isinstance(expected, str) else expected[0])
    print(name, *results)

seen = []
print(any(seen.append(n) or n > 2 for n in range(100)), seen)
print(outcome(lambda: sum(1 // n for n in (2, 1, 0))))
print(outcome(lambda: list(next(iter(())) for _ in "a")))
print(sum(sum(a * b for b in range(a)) for a in range(300)))
print(max((a % 7 * 0.5, a) for a in range(20000)), sum(a / 7 for a in range(20000)))
