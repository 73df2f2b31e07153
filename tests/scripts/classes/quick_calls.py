# A call site that has specialised itself must still agree with the general binding.
import sys


def shape(a, b=2, /, c=3, *, d=4):
    return a, b, c, d


def needs(a, c, *, d):
    return a, c, d


def spread(*arguments, **options):
    options["touched"] = True
    return arguments, options


class Box:
    def __init__(self, a, c=30, *, d=40):
        self.parts = a, c, d

    def __repr__(self):
        return f"Box{self.parts}"

    def method(self, a):
        return "method", a

    def __getitem__(self, key):
        return "item", key

    def __add__(self, other):
        return NotImplemented if other == 0 else ("sum", other)


class Crate(Box):
    def method(self, a):
        return "crate", super().method(a)

    def __radd__(self, other):
        return "reflected"


class Names:
    def keys(self):
        return ["d"]

    def __getitem__(self, key):
        return 9


def attempt(site, *arguments):
    outcomes = set()
    for _ in range(3):
        try:
            outcomes.add(repr(site(*arguments)))
        except (TypeError, LookupError) as error:
            outcomes.add(f"{type(error).__name__}: {error}")
    print(*outcomes)


sites = [
    lambda f: f([1]),
    lambda f: f([1], d=[5]),
    lambda f: f([1], d=5, c=[6]),
    lambda f: f(1, a=2),
    lambda f: f(1, 2, 3, c=4),
]
for site in sites:
    for callee in shape, needs, Box, spread, Box(0).method, Crate(0).method, shape:
        attempt(site, callee)
shape.__defaults__, shape.__kwdefaults__ = (7,), {}
for site in sites[:3]:
    attempt(site, shape)

options = {"d": 1}
for mapping in options, Names(), {1: 2}, 5, options:
    attempt(lambda f, mapping: f(0, **mapping), Box, mapping)
    attempt(lambda f, arguments, mapping: f(*arguments, **mapping), spread, (), mapping)
print(options)

for left, right in (Box(0), 1), (Box(0), 0), (Box(0), Crate(0)), (1, 2), ({1: 2}, 1), ({}, 1):
    attempt(lambda a, b: a + b if not isinstance(b, Box) else (a + b)[:1], left, right)
    attempt(lambda a, b: a[b] if not isinstance(a, int) else None, left, right)

token = object()
before = sys.getrefcount(token)
for _ in range(50):
    Box([token], d=token), needs(token, d=[token], c=token), Crate(token).method(token)
print(sys.getrefcount(token) - before)
