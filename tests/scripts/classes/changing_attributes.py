"""Deleting an attribute keeps the order of the others, and super() sees changes to a base."""


class Record:
    def __init__(self):
        self.a, self.b, self.c, self.d = 1, 2, 3, 4


def without(names):
    record = Record()
    for name in names:
        delattr(record, name)
    record.a = 5
    return [getattr(record, name, None) for name in "abcd"], record.d if "d" not in names else 0, record


for names in ("a", "b", "d", "ba", "abc", "cadb"):
    for _ in range(50):
        values, last, record = without(names)
    print(names, values, last, vars(record))


class Base:
    def name(self):
        return "old"


class Derived(Base):
    def name(self):
        return super(Derived, self).name


print(Derived().name()())
Base.name = lambda self: "new"
print(Derived().name()())
for value in (1, 2, 3):
    Base.name = value
    print(Derived().name())
