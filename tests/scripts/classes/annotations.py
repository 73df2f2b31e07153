"""Aliases, unions and type parameters, as far as they need no library."""


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


type Pair[T] = tuple[T, T]
type Tree = list[Tree] | None


def first[T: int, U: (str, bytes), *Rest, **Call](item: T) -> T:
    return item


def later[T: undefined = int]():
    pass


print(dict[str, list[int]], tuple[()], tuple[int, ...], [*tuple[int]], list[[int, str]])
print(list[int]("ab"), list[int] == list[int], list[int].__origin__, list[int].append)
print(int | str | None | int, (int | str) == (str | int), int | int, len({int | str, str | int}))
print(Pair, Pair[int], Pair.__value__, Pair.__value__.__parameters__, Tree.__value__)
T, U, Rest, Call = first.__type_params__
print(T.__bound__, U.__constraints__, Rest, Call.args, T.has_default(), T.__default__)
print(later.__type_params__[0].__default__, type("Sub", (), {"__class_getitem__": lambda c, k: k})[3])


class Numbers(list[int]):
    pass


print(Numbers.__bases__, Numbers.__orig_bases__)
attempt(lambda: later.__type_params__[0].__bound__)
attempt(lambda: Tree[int])
attempt(lambda: list[int][str])
attempt(lambda: int | 1)
attempt(lambda: isinstance([], list[int]))
