"""Code that starts in an inner loop goes back to the head of a loop that it has not come through."""

import sys


def peek(name):
    return sys._getframe(1).f_locals[name]


def relay(name):
    return len(name) + bool(sys._getframe(1).f_lineno)


def tame(value):
    return value if -(2**70) < value < 2**70 else value % 1009


class Ring:
    def __init__(self):
        self.seen = {}

    def __setitem__(self, key, value):
        self.seen[key] = value


def main():
    a, b, c = 1, 2.5, 3
    items, table, ring = [1, 2, 3], {0: 1, 1: 2, 2: 3}, Ring()
    for i in range(55):
        try:
            for _, c in enumerate(items[:3]):
                for _, b, c in zip(table, reversed(items[:4]), range(2, 9)):
                    ring[i % 3] = tame(tuple(relay("ab") * k for k in items)[-1])
                if a & a <= c % i <= b + 3:
                    c = tame(peek("a"))
        except (TypeError, ZeroDivisionError):
            c += 1
    print(b, c, ring.seen)


main()
