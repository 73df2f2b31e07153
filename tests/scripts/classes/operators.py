"""Which special method an operator calls, and what is raised when none answers."""


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


class Base:
    def __add__(self, other):
        return "Base.add"

    def __radd__(self, other):
        return "Base.radd"

    def __lt__(self, other):
        return "Base.lt"

    def __pow__(self, exponent, modulus=None):
        return ("pow", exponent, modulus)


class Same(Base):
    pass


class Eager(Base):
    def __radd__(self, other):
        return "Eager.radd"

    def __gt__(self, other):
        return "Eager.gt"

    def __iadd__(self, other):
        return NotImplemented


print(Base() + Same(), Base() + Eager(), 1 + Base(), [] + Base(), Base() < Eager(), 1 > Base())
value = Eager()
value += 1
print(value, Base() ** 2, pow(Base(), 2, 3))


class Listed(list):
    def __add__(self, other):
        return "Listed.add"


listed = Listed([1])
listed += [2]
print(listed, listed + [3], 2 * listed, (2).__rsub__(5), [1].__mul__(2), (1).__add__(""))


class Equal:
    def __eq__(self, other):
        return True


def having(**methods):
    return type("Having", (), methods)()


print(Equal() != 1, Equal.__hash__, 3 in having(__getitem__=lambda self, index: index))
for action in (
    lambda: hash(Equal()),
    lambda: hash(having(__hash__=lambda self: 2**80)),
    lambda: hash(having(__hash__=lambda self: "")),
    lambda: Base() - 1,
    lambda: 2 ** Equal(),
    lambda: pow(2, 3, ""),
    lambda: Equal() <= Equal(),
    lambda: -Base(),
    lambda: [] * 1.5,
    lambda: print >> 1,
    lambda: Base()[0],
    lambda: Base[0],
    lambda: Base()(),
    lambda: 1 in Base(),
    lambda: 1 in having(__contains__=None),
    lambda: iter(having(__iter__=None)),
    lambda: iter(having(__iter__=lambda self: 1)),
    lambda: len(having(__len__=lambda self: -1)),
    lambda: len(having(__len__=lambda self: 2**70)),
    lambda: bool(having(__bool__=lambda self: 1)),
    lambda: repr(having(__repr__=lambda self: 1)),
    lambda: format(Base(), "x"),
    lambda: (1).__add__(),
    lambda: int.__add__("", 1),
):
    attempt(action)
