"""Abstract base classes: abstract methods, registration and the caches."""

import abc
import gc
import weakref
from collections.abc import Sequence


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self): ...

    @property
    @abc.abstractmethod
    def name(self): ...


class Stranger:
    pass


attempt(Shape)
print(isinstance(Stranger(), Shape))
Shape.register(Stranger)
print(isinstance(Stranger(), Shape), issubclass(type("Child", (Stranger,), {}), Shape))
print(isinstance([], Sequence), isinstance({}, Sequence))
attempt(lambda: Shape.register(1))

Sequence.register(Stranger)
Stranger.__len__ = lambda self: 0
match Stranger():
    case []:
        print("matches as a sequence")

for round in range(200):
    passing = type("Passing", (Stranger,) if round % 2 else (), {})
    assert issubclass(passing, Shape) == bool(round % 2)
    reference = weakref.ref(passing)
    del passing
    gc.collect(0)
gc.collect()
print(reference())
