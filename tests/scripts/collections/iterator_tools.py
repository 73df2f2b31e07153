"""itertools."""


import itertools as tools


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(f"{type(error).__name__}: {error}")


def show(*iterators):
    print(*(list(tools.islice(iterator, 30)) for iterator in iterators))


show(tools.islice(tools.count(2**62 - 2), 4), tools.repeat("x", 2), tools.islice(tools.cycle("ab"), 5))
show(tools.takewhile(bool, [1, 0, 2]), tools.dropwhile(bool, [1, 0, 2]), tools.filterfalse(None, [1, 0]))
show(tools.compress("abc", [1, 0, 1]), tools.islice(range(20), 3, 12, 4), tools.starmap(pow, [(2, 3)]))
show(tools.accumulate([1, 2, 3]), tools.accumulate([2, 3], pow, initial=2), tools.chain("ab", [], "c"))
show(tools.zip_longest("ab", "c", fillvalue=0), tools.pairwise("abc"), tools.batched("abcde", 2))
show((key, list(group)) for key, group in tools.groupby("aAbcC", str.lower))
show(tools.product("ab", range(2)), tools.product(), tools.product("a", ""), tools.product("ab", repeat=2))
for width in range(6):
    for tool in (tools.permutations, tools.combinations, tools.combinations_with_replacement):
        print(*map("".join, tool("abcd", width)))
first, second = tools.tee(range(200))
print(sum(first), next(second), sum(second), tools.count(1, 0.5), tools.repeat(1, 2))
attempt(tools.islice, [], -1)
attempt(tools.combinations, "a", -1)
attempt(list, tools.batched("abc", 2, strict=True))
attempt(tools.count, "a")
