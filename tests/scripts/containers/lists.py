"""Lists and tuples: methods, slices and errors."""


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(f"{type(error).__name__}: {error}")


items = list(range(8))
items.append(8)
items.extend(iter("ab"))
items.insert(-100, None)
items.insert(3, 2.5)
print(items, items.pop(), items.pop(0), items.index(2.5), items.count(1.0))
items.remove(2.5)
items.reverse()
print(items, items.copy() is items, list(reversed(items)), items + [1], [1, 2] * 3, 2 * (0,))

bounds = [None, -9, -3, 0, 2, 9]
digest = 0
for start in bounds:
    for stop in bounds:
        for step in (None, 1, 2, -1, -3, 2**70):
            part = slice(start, stop, step)
            removed, replaced = list(range(7)), list(range(7))
            del removed[part]
            replaced[part] = [-item for item in replaced[part]]
            parts = (tuple(removed), tuple(replaced), tuple(range(7))[part], part.indices(7))
            digest = hash((digest, parts))
print(digest)

items = [1, 2, 3]
items[1:1] = items
items *= 2
items += (9,)
items.append(items)
print(items, ([], (), (1,), (1, 2)))
print([1, 2] < [1, 3], (1, "a") < (1, "b"), [1] == [1.0], (1, 2) >= (1,), [] != ())
attempt([].pop)
attempt([1].pop, 4)
attempt([].remove, 1)
attempt([].index, "x")
attempt(().index, 1)
attempt([1].__getitem__, "0")
attempt(lambda: (1,)[1])
attempt(lambda: [1] + (1,))
attempt(lambda: [1, 2] * 2**62)
attempt(lambda: [1][::0])
attempt([1, 2, 3].__setitem__, slice(None, None, 2), [1])
attempt(hash, (1, [2]))


class Vandal:
    def __eq__(self, other):
        victim.clear()
        return False


victim = [Vandal(), Vandal(), 1]
print(1 in victim, victim)
