"""Dicts and their views, against a list of pairs as the model."""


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


def churn(dice, make_key, spread):
    table, model = {}, []
    for turn in range(3000):
        key, action = make_key(dice.roll(spread)), dice.roll(20)
        keys = [pair[0] for pair in model]
        if action < 11:
            table[key] = turn
            if key in keys:
                model[keys.index(key)][1] = turn
            else:
                model.append([key, turn])
        elif action < 16:
            assert table.pop(key, None) == (model.pop(keys.index(key))[1] if key in keys else None)
        elif action == 16 and model:
            assert table.popitem() == tuple(model.pop())
        elif action == 17 and model:
            assert table.pop(next(iter(table))) == model.pop(0)[1]
        elif action == 18:
            table = table.copy() if turn % 2 else {**table}
        assert len(table) == len(model)
    return [list(pair) for pair in table.items()] == model and list(reversed(table)) == [
        pair[0] for pair in model[::-1]
    ]


makers = (int, str, lambda n: (n, -n), lambda n: n << 40, lambda n: (n, str(n), n / 2)[n % 3])
print([churn(Dice(spread), make, spread) for make in makers for spread in (4, 90)])

table = dict([("a", 1)], b=2) | {1: "one", 1.0: "float", True: "bool"}
table.update(zip("cd", (3, 4)), e=5)
print(table, table.setdefault("a"), table.setdefault("z", []), table.get(9, "none"))
print(dict.fromkeys({1, 2}, 0), table.keys(), table.values(), table.items())
print({1: 2}.keys() & {1, 3}, {1: 2}.keys() | [3], {1: 2}.items() - {(1, 3)}, {1: []}.items() ^ {1: []}.items())
print({1: 2}.keys() <= {1, 2}, {1: 2}.items().isdisjoint([(1, 2)]), table.keys().mapping["a"])
table["self"] = table
print(table["self"])
attempt({}.popitem)
attempt({}.pop, (1, 2))
attempt({}.get, [])
attempt(dict, [1])
attempt(dict, ["abc"])
attempt(dict, 1, 2)
attempt(lambda: [table.pop(key) for key in table])


class Counting(dict):
    def __missing__(self, key):
        return len(key)


class Vandal:
    def __hash__(self):
        return 1

    def __eq__(self, other):
        victim.clear()
        return False


victim = {Vandal(): 1}
victim[Vandal()] = 2
print(Counting()["four"], list(victim.values()), type(type.__dict__).__name__)
