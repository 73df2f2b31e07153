"""Metaclasses, method resolution order, super() and changing a class later."""


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


class Meta(type):
    @classmethod
    def __prepare__(cls, name, bases, **options):
        print("prepare", name, options)
        return {"prepared": True}

    def __new__(cls, name, bases, namespace, **options):
        return super().__new__(cls, name, bases, namespace, **options)

    def __call__(cls, *args):
        return ("called", super().__call__(*args).chain())


class Named:
    def __set_name__(self, owner, name):
        print("named", owner.__name__, name)


class Top(metaclass=Meta):
    def __init_subclass__(cls, **options):
        print("subclass", cls.__name__, options)

    def chain(self):
        return "T"


class Left(Top, side="left"):
    field = Named()

    def chain(self):
        return "L" + super().chain()


class Right(Top):
    def chain(self):
        return "R" + super(Right, self).chain()


class Bottom(Left, Right):
    pass


print(Bottom(), Bottom.prepared, Bottom.__mro__, Top.__subclasses__())
Top.chain = lambda self: "t"
print(Bottom())
Bottom.__bases__ = (Right, Left)
print(Bottom(), Left.__subclasses__())
attempt(lambda: setattr(Top, "__bases__", (Bottom,)))
attempt(lambda: setattr(Bottom, "__bases__", (Top, Left)))
print(Bottom.__bases__)
attempt(lambda: type("Twice", (Left, Left), {}))
attempt(lambda: type("Mixed", (Left, type("M", (type,), {})("Other", (), {})), {}))
attempt(lambda: super(Left, 1))
attempt(lambda: super(Left, Right).chain)
attempt(lambda: super(Left, Bottom).missing)
attempt(lambda: setattr(int, "x", 1))


class Plain:
    pass


class Child(Plain):
    pass


attempt(lambda: len(Child()))
Plain.__len__ = lambda self: 0
print(len(Child()), bool(Child()))
del Plain.__len__
print(bool(Child()))
attempt(lambda: Plain(1))
attempt(lambda: object.__new__(list))
attempt(lambda: int.__new__(str))
attempt(lambda: type(iter([]))())
attempt(lambda: type("Bad", (), {"__init__": lambda self: 1})())


class Reversing(type):
    def mro(cls):
        return [cls, Child, Plain, object]


print(issubclass(Reversing("Adopted", (), {}), Plain))
print(isinstance(1, (str, (bytes, int))), isinstance(None, int | None))
attempt(lambda: isinstance(1, 1))
attempt(lambda: issubclass(1, int))
