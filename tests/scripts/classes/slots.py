"""__slots__, and which layouts can be combined."""


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


class Pair:
    __slots__ = ("left", "__hidden")

    def hide(self):
        self.__hidden = 1
        return self._Pair__hidden


class Triple(Pair):
    __slots__ = ["right", "__dict__"]


triple = Triple()
attempt(lambda: triple.left)
triple.left, triple.right, triple.extra = 1, 2, 3
print(triple.left, triple.right, vars(triple), triple.hide(), Pair.left)
del triple.left
attempt(lambda: delattr(triple, "left"))
attempt(lambda: setattr(Pair(), "extra", 1))
attempt(lambda: Triple.right.__get__(Pair()))
print(triple.__getstate__.__name__)


class Tagged(str):
    __slots__ = "tag"


for text in ("", "short", "wide \u20ac" * 9):
    tagged = Tagged(text)
    tagged.tag = len(text)
    print(tagged == text, tagged.tag)

for bases, slots in (
    ((int,), ["x"]),
    ((), [1]),
    ((), ["not valid"]),
    ((Triple,), ["__dict__"]),
    ((), ["__weakref__", "__weakref__"]),
    ((list, dict), []),
    ((Pair, Tagged), []),
    ((bool,), []),
):
    attempt(lambda: type("Made", bases, {"__slots__": slots}))
attempt(lambda: type("Made", (), {"__slots__": ["x"], "x": 1}))
