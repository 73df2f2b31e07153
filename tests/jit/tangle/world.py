"""What every generated program starts with."""

import math
import sys
import weakref
from functools import partial
from zlib import crc32

SUSPENDS = 0x20 | 0x80  # the flags of a generator's code and a coroutine's
FOLLOWED = {"<module>", "<lambda>", "<genexpr>", "main", "f0", "f1", "f2"}

notes = []
clock = 0
shared = 1
row, table = [1, 2, 3], {0: 1, 1: 2, 2: 3}


def note(value):
    notes.append(repr(value))


def tick():
    global clock
    clock += 1
    return clock


def more():
    return crc32(str(tick()).encode()) % 3


def tame(value):
    if isinstance(value, int):
        return value if -(2**66) < value < 2**66 else value % 101
    return value if isinstance(value, float) and value == value else 3


def describe(error):
    lines, traceback = [], error.__traceback__
    while traceback:
        lines.append(traceback.tb_lineno)
        traceback = traceback.tb_next
    return (
        type(error).__name__,
        lines,
        type(error.__context__).__name__,
        type(error.__cause__).__name__,
    )


class Stop(Exception):
    pass


class Costly(Stop):
    def __init__(self, cost):
        super().__init__("costly", cost)
        self.cost = cost


class Guard:
    def __init__(self, value, swallows=False):
        self.value, self.swallows = value, swallows

    def __enter__(self):
        if self.value == 5:
            raise Stop
        return self.value

    def __exit__(self, kind, error, traceback):
        if error is not None:
            note(kind.__name__)
        return self.swallows and kind is not GeneratorExit

    async def __aenter__(self):
        return await Pause(self.value)

    async def __aexit__(self, *details):
        return self.__exit__(*details)


class Pause:
    def __init__(self, value):
        self.value = value

    def __await__(self):
        yield self.value
        return self.value


class Mortal:
    def __init__(self, x):
        self.x = x

    def __del__(self):
        note(("gone", self.x, clock))


class Point:
    __match_args__ = ("x", "y")

    def __init__(self, x, y=1):
        self.x, self.y = x, y

    def shifted(self, by):
        return Point(self.x + by, self.y) if by else self


def finish(coroutine):
    try:
        while True:
            coroutine.send(None)
    except StopIteration as stop:
        return stop.value


def prod(generator, how):
    try:
        first = next(generator, 0)
        return generator.send(first) if how % 3 else generator.throw(Stop())
    finally:
        generator.close()


async def stream(limit):
    for index in range(limit):
        yield await Pause(index)


def checked(value):
    if value == 2:
        raise Costly(value)
    return value


def variables():
    return sorted(
        (name, value) for name, value in sys._getframe(1).f_locals.items() if name in "abcd"
    )


def handled():
    return type(sys.exception()).__name__


class Link:
    def __init__(self, x, rest=None):
        self.x, self.rest = x, rest

    def __add__(self, other):
        return Link(tame(self.x + other.x), other.rest)

    def __repr__(self):
        return f"Link({self.x}, {getattr(self.rest, 'x', None)})"

    def value(self, by=0):
        return self.x + by

    @property
    def last(self):
        return self.rest or self


class Slim:
    __slots__ = ("x", "rest", "__weakref__")
    __init__, __add__, __repr__, value, last = (
        Link.__init__,
        Link.__add__,
        Link.__repr__,
        Link.value,
        Link.last,
    )


class Dying(Link):
    def __del__(self):
        note(("dies", self.x, clock))


def same(value):
    return value


def either(test, first, second):
    return first if test else second


def gather(*items, **options):
    return items, options


def spread(x=0, y=1, **others):
    return x - y + len(others)


def counter(count):
    def step(by=0):
        nonlocal count
        count = tame(count + by)
        return count

    return step


def watch(value):
    watched[:] = [weakref.ref(value)]


def exact(value):
    return value if type(value) is int and -(2**130) < value < 2**130 else 11


watched = [weakref.ref(Link)]
sqrt, nan, inf = math.sqrt, math.nan, math.inf


def grow(items, item):
    if len(items) < 9 and more():
        items.append(item)


def poke(name, value):
    sys._getframe(1).f_locals[name] = value


def callers():
    frame = sys._getframe(1)
    return frame.f_lineno, frame.f_back and frame.f_back.f_code.co_name.startswith("f")


def follow(install, count):
    """Notes the next few events of generated code, from the middle of a statement."""

    def on_event(frame, event, argument):
        nonlocal count
        # Releases of Python differ on whether closing a generator is an event.
        is_certain = event == "line" or not (
            event.startswith("c_") or frame.f_code.co_flags & SUSPENDS
        )
        if count > 0 and frame.f_code.co_name in FOLLOWED and is_certain:
            note((event, frame.f_lineno))
            count -= 1
        if count <= 0:
            install(None)
        return on_event

    sys._getframe(1).f_trace = on_event
    install(on_event)


def descend(function, depth):
    return function() if depth <= 0 else descend(function, depth - 1)


def weigh(first, second, third, fourth, fifth, sixth, seventh, eighth):
    return first - second + 2 * third - fourth + 3 * fifth - sixth + seventh - 5 * eighth


def fibonacci(index):
    return index if index < 2 else fibonacci(index - 1) + fibonacci(index - 2)


def depth_of(count):
    return depth_of(count - 1) + 1 if count else checked(clock % 7)


def wrapped(*items, **options):
    return spread(*items, **options) + 1


class Stored:
    def __get__(self, owner, kind):
        return owner.size + 1

    def __set__(self, owner, value):
        owner.size = value


class Shape:
    sides, stored = 0, Stored()

    def __init__(self, size):
        self.size = tame(size)

    def area(self, x=1, y=0):
        return self.size * x + y

    __call__ = __getitem__ = area

    def __repr__(self):
        return type(self).__name__

    @classmethod
    def unit(cls):
        return cls(1)

    @staticmethod
    def helper(x=0, *, y=1):
        return x * y

    @property
    def double(self):
        return self.size * 2 if self.size != 3 else self.absent

    @double.setter
    def double(self, value):
        self.size = value / 2

    def __setitem__(self, index, value):
        self.size = tame(index + value)

    def __add__(self, other):
        return Square(self.size + other.size) if self.size else NotImplemented

    def __rmul__(self, factor):
        return type(self)(factor)

    def __neg__(self):
        return Circle(-self.size)

    def __abs__(self):
        return abs(self.size)

    def __len__(self):
        return self.size

    def __eq__(self, other):
        return self.size == other.size

    def __lt__(self, other):
        return self.size < other.size

    def __iter__(self):
        return iter((self.size, self.sides))

    def __enter__(self):
        return self.size

    def __exit__(self, kind, error, traceback):
        return self.sides


class Square(Shape):
    sides = 4

    def __radd__(self, other):
        return self


class Circle(Shape):
    def __init__(self, radius):
        super().__init__(radius)

    def area(self, x=1, y=0):
        return 3 * super().area(x, y=y)

    def __getattr__(self, name):
        return len(name)

    def __bool__(self):
        return self.size > 1


class Ring(Circle):
    def __init__(self, radius, hole=0):
        self.hole = hole
        super().__init__(radius - hole)

    def __iadd__(self, other):
        self.hole = other.size
        return self

    def __gt__(self, other):
        return self.hole

    def __radd__(self, other):
        return other


shapes = [Square(1), Circle(2), Square(3), Ring(2), Shape(1), Square(0)]
