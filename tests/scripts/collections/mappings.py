"""OrderedDict, against a list as the model, and defaultdict."""


from _collections import OrderedDict, _count_elements, defaultdict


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


for make in (int, lambda number: (number,)):
    dice, table, model = Dice(3), OrderedDict(), []
    for _ in range(5000):
        key, action, last = make(dice.roll(40)), dice.roll(6), bool(dice.roll(2))
        if key not in model:
            table[key] = None
            model.append(key)
        elif action == 0:
            assert table.popitem(last)[0] == model.pop(-last)
        else:
            table.move_to_end(key, last)
            model.remove(key)
            model.insert(len(model) * last, key)
        assert list(table) == model and key in table or key not in model
    print(list(reversed(table)) == model[::-1])

table = OrderedDict(a=1, b=2)
print(table, table.items(), table == OrderedDict(b=2, a=1), table == {"b": 2, "a": 1}, table | {"c": 3})
attempt(lambda: [table.move_to_end(key) for key in table])
attempt(table.move_to_end, "z")
attempt(OrderedDict().popitem)

groups = defaultdict(list, known=[1])
groups["new"].append(2)
print(groups, groups.copy() | {"more": []}, groups.get("absent"))
attempt(defaultdict().__getitem__, 1)
attempt(defaultdict, 1)
counts = {}
_count_elements(counts, "abracadabra")
print(counts)
