"""The order in which the things that an object holds are finalized."""

import collections
import functools
import types


class Dying:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        deaths.append(self.name)

    def __call__(self):
        pass


class Plain:
    def __init__(self, first, second, third):
        self.z, self.a, self.m = first, second, third


class Slotted:
    __slots__ = "a", "m", "z"
    __init__ = Plain.__init__


def variables(first, second, third):
    pass


def closure(first, second, third):
    return lambda: (third, first, second)


def suspended(first, second, third):
    yield


def three():
    return [Dying(1), Dying(2), Dying(3)]


CASES = """
three(); tuple(three()); three().clear(); three().__delitem__(slice(3)); three().__imul__(0)
three().__setitem__(slice(None), ()); three().__init__()
(three(), (Dying(4), [Dying(5)])); dict(enumerate(three())); dict(enumerate(three())).clear()
{Dying(1): Dying(2), Dying(3): Dying(4)}; collections.deque(three()); iter(three()); Plain(*three())
Slotted(*three()); variables(Dying(1), Dying(2), Dying(3)); variables(*three()); closure(*three())
suspended(*three()); KeyError(*three()); functools.partial(*three(), key=Dying(4))
types.MethodType(Dying(1), Dying(2)); property(*three()); lambda a=Dying(1), b=Dying(2), *, c=Dying(3): 0
(lambda *items, **options: 0)(Dying(1), Dying(2), key=Dying(3)); Dying(1) is Dying(2); Dying(1) == Dying(2)
isinstance(Dying(1), (int, Dying)); [0 for _ in three()]; "{!r}{!r}".format(Dying(1), Dying(2))
"""

for case in CASES.strip().replace("\n", "; ").split("; "):
    deaths = []
    eval(case)
    print(case, deaths)
