"""_functools and _operator."""


import _operator as operator
from _functools import _lru_cache_wrapper, cmp_to_key, partial, reduce


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(f"{type(error).__name__}: {error}")


def echo(*arguments, **keywords):
    return arguments, keywords


nested = partial(partial(echo, 1, a=1), 2, b=2)
print(nested(3, a=0), nested.args, nested.keywords, partial(max, 1, key=abs))
print(reduce(operator.mul, range(1, 6)), reduce(operator.add, [], 7))
print(sorted([1, 3, 2], key=cmp_to_key(lambda left, right: right - left)))
attempt(reduce, max, [])
attempt(partial, 1)

for limit in (0, 2, None):
    cached = _lru_cache_wrapper(echo, limit, False, lambda *counts: counts)
    for number in (1, 2, 1, 3, 2, 1, 1):
        cached(number)
    print(cached(1, key=2), cached.cache_info())

print(operator.itemgetter(1)("ab"), operator.itemgetter(0, -1)([1, 2, 3]), operator.itemgetter("k", 2))
print(operator.attrgetter("real", "imag.real")(3), operator.methodcaller("split", ",", maxsplit=1)("a,b,c"))
print(operator.iadd([1], (2,)), operator.lt(1, 2), operator.indexOf("abc", "c"), operator.countOf([1, 1], 1))
print(operator.length_hint(iter("abc")), operator._compare_digest(b"a", b"a"), operator.call(echo, 1, a=2))
attempt(operator.concat, 1, 2)
attempt(operator.attrgetter, 1)
