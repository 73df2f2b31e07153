"""Sets: the algebra, and the order of iteration after any history."""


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


CHANGES = ["update", "intersection_update", "difference_update", "symmetric_difference_update"]
COMBINATIONS = ["union", "intersection", "difference", "symmetric_difference"]
SOURCES = [list, set, frozenset, dict.fromkeys]


def history(dice, make):
    def some(most):
        return [make(dice.roll(400)) for _ in range(dice.roll(most))]

    digest, items = 0, set(some(30))
    for _ in range(600):
        action, other = dice.roll(10), SOURCES[dice.roll(4)](some((6, 40, 500)[dice.roll(3)]))
        if action < 2:
            for item in some(30):
                items.add(item)
        elif action < 4:
            for item in some(200):
                items.discard(item)
        elif action == 4 and items:
            digest = hash((digest, items.pop()))
        elif action < 7:
            getattr(items, CHANGES[dice.roll(4)])(other)
        elif action < 9:
            items = getattr(items, COMBINATIONS[dice.roll(4)])(other)
        else:
            items = items.copy()
        digest = hash((digest, tuple(items), frozenset(items), items.issubset(other)))
    return digest


for seed, make in enumerate((int, lambda n: n * 64 - 999, lambda n: (n % 20, n // 20))):
    print(history(Dice(seed), make))

print({1, 2} | {3}, {1, 2} & frozenset({2}), frozenset({1, 2}) - {1}, {1, 2} ^ {2, 3}, set())
print({1} < {1, 2}, {1} >= {1}, {1} == frozenset({1}), {1}.isdisjoint([2]), {1}.issuperset([1]))
print({1} in {frozenset({1})}, frozenset(), type("Bag", (set,), {})([1]))
attempt(set().pop)
attempt(set().remove, (1,))
attempt(set, [[]])
attempt(lambda: {1} | [2])
growing = {1}
attempt(lambda: [growing.add(item + 1) for item in growing])
