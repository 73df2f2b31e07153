"""Sorting is stable and right for every kind of key, length and pattern."""


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(f"{type(error).__name__}: {error}")


class Dice:
    def __init__(self, seed):
        self.state = seed

    def roll(self, limit):
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (self.state >> 33) % limit


def is_sorted_stably(keys, reverse):
    order = sorted(range(len(keys)), key=keys.__getitem__, reverse=reverse)
    for first, second in zip(order, order[1:]):
        low, high = (second, first) if reverse else (first, second)
        if keys[high] < keys[low] or (keys[low] == keys[high] and first > second):
            return False
    return set(order) == set(range(len(keys))) and sorted(keys, reverse=reverse) == [
        keys[index] for index in order
    ]


KINDS = {
    "int": lambda number: number - 50,
    "wide int": lambda number: (number - 50) * 2**55,
    "big int": lambda number: number**12,
    "float": lambda number: (number - 50) / 7 if number % 9 else -0.0,
    "mixed": lambda number: number / 2 if number % 2 else number // 2,
    "str": lambda number: f"prefix-{number}",
    "wide str": lambda number: chr(250 + number % 11) + str(number) + "\0" * (number % 3),
    "pair": lambda number: (number % 5, str(number)),
    "ragged": lambda number: (number % 3,) * (number % 4),
    "list": lambda number: [number % 7, number],
}
dice = Dice(1)
for name, make in KINDS.items():
    verdicts = set()
    for length in (0, 1, 2, 15, 17, 63, 65, 200, 1500):
        patterns = (
            [dice.roll(100) for _ in range(length)],
            [dice.roll(10**6) for _ in range(length)],
            [index % 97 for index in range(length)],
            [(length - index) // 3 for index in range(length)],
        )
        for numbers in patterns:
            keys = [make(number) for number in numbers]
            verdicts.update(is_sorted_stably(keys, reverse) for reverse in (False, True))
    print(name, verdicts)


class Fickle:
    def __lt__(self, other):
        return dice.roll(2)


fickle = [Fickle() for _ in range(700)]
print(set(sorted(fickle)) == set(fickle))
items = [3, 1, 2]
attempt(items.sort, key=lambda item: items.append(item) or item)
attempt(sorted, [1, "a"])
attempt(sorted, [(1, None), (1, None), (1, 2)])
attempt(sorted, [1, 0], key=lambda item: 1 / item)
