"""Instance attributes behave the same in slots and in a dict, and across the moves between them."""


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


class Point:
    kind = "point"

    def __init__(self, x, y):
        self.x = x
        self.y = y


point = Point(1, 2)
live = point.__dict__
point.z = 3
live["w"] = 4
print(live, point.w, live is vars(point))
del point.x, live
point.x = 5
print(vars(point))
attempt(lambda: point.missing)
attempt(lambda: delattr(point, "kind"))

for count in range(0, 90, 11):
    wide = Point(0, 0)
    for index in range(count):
        setattr(wide, f"a{index}", index)
    print(count, len(vars(wide)), sum(getattr(wide, f"a{index}") for index in range(count)))

shared = {"x": 10, 7: "seven"}
first, second = Point(0, 0), Point(0, 0)
first.__dict__ = second.__dict__ = shared
first.y = 11
print(second.x, second.y, shared)
del first.__dict__
print(vars(first))
attempt(lambda: setattr(first, "__dict__", []))


class Other:
    def total(self):
        return self.x + self.y


point = Point(3, 4)
point.__class__ = Other
del Point, first, second, wide
print(point.total(), vars(point))
attempt(lambda: setattr(point, "__class__", int))
attempt(lambda: setattr(point, "__class__", 1))
attempt(lambda: setattr(point, "__class__", type("Listed", (list,), {})))


class Loud:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        print("dropped", self.name)


point.first, point.second = Loud("first"), Loud("second")
del point

for base, value in ((int, 2**70), (tuple, (1, 2, 3)), (str, "text"), (bytes, b"data"), (float, 1.5)):
    instance = type("Derived", (base,), {})(value)
    instance.note = "kept"
    print(instance, vars(instance))


class Fallback:
    present = 1

    @property
    def broken(self):
        raise AttributeError("inner")

    def __getattr__(self, name):
        return f"<{name}>"


print(Fallback().present, Fallback().absent, Fallback().broken)
attempt(lambda: setattr(object(), "x", 1))
attempt(lambda: getattr(1, 2))
attempt(lambda: object.__setattr__(Other, "x", 1))


class Counted:
    total = 0

    def __init__(self):
        Counted.total += 1


class Heir(Counted):
    pass


seen = []
for step in range(3000):
    instance = Heir()
    if step == 1000:
        Counted.other = "a new key moves the entries"
    if step == 2000:
        Heir.total = -1
    if step == 2500:
        del Heir.total
    seen.append(instance.total + Heir.total + getattr(Counted, "total"))
Counted.total = property(lambda self: "computed")
print(sum(seen), instance.total)
