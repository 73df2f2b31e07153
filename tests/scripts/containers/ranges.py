"""Ranges of small and huge integers, slices, and the built-in iterators."""


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(f"{type(error).__name__}: {error}")


for numbers in (range(10), range(9, -9, -4), range(3, 3), range(2**62 - 2, 2**62 + 2), range(-(2**80), 2**80, 2**79)):
    print(numbers, list(numbers), list(reversed(numbers)), numbers[1::2], numbers[::-1], len(numbers))
    print(5 in numbers, 5.0 in numbers, numbers.count(0), bool(numbers), hash(numbers[:2]))
print(range(0) == range(4, 4), range(1, 2, 5) == range(1, 3, 9), range(2**90)[-1], range(9).index(3))
attempt(range, 1, 2, 0)
attempt(range, 1.0)
attempt(len, range(2**70))
attempt(range(3).__getitem__, 3)
attempt(range(3).index, 7)
print(slice(3), slice(1, 2) < slice(1, 3), slice(None, None, -1).indices(2**70), hash(slice(1, 2, 3)))

print(list(enumerate("ab", 2**62 - 1)), list(zip("ab", range(5), [0, 0])), list(zip()))
print(list(map(pow, (2, 3), (5, 2))), list(filter(None, [0, 1, "", "a"])), list(reversed("abc")))
print(list(iter([3, 2, 1, 0].pop, 2)), next(iter(()), "end"))
attempt(list, zip("ab", "a", strict=True))
attempt(list, zip("a", "a", "ab", strict=True))
attempt(reversed, {1})
attempt(map, len)
for iterator in (iter([1, 2]), iter((1, 2)), iter(range(2)), iter({1: 0, 2: 0}), reversed([1, 2])):
    next(iterator)
    print(type(iterator).__name__, iterator.__length_hint__(), iterator.__reduce__()[1:])
