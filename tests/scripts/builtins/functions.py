"""The built-in functions."""


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(f"{type(error).__name__}: {error}")


print(sum(range(101)), sum([0.1] * 10), sum([1, 2.5, True], 2**70), sum([[1], [2]], []), sum([2**61] * 9))
print(sum([1e100, 1.0, -1e100]), sum(iter([1, 2.0, 1j])), sum([], -0.0))
print(min(3, 1, 2), max([1.5, 2.5]), min("b", "a"), max([], default=0), max(1, 2, key=lambda n: -n), max(1, 1.0))
print(any([0, ""]), all([]), any(n > 1 for n in range(3)), sorted("bca", reverse=True))
print(abs(-(2**62)), divmod(-7, 2), pow(2, 10, 1000), round(2.5), round(1234, -2), round(1.25, ndigits=1))
print(bin(-5), oct(8), hex(2**64), chr(8364), ord("é"), ord(b"a"), ascii("é"), format(5, "03"), repr("'"))
print(callable(len), isinstance(True, (str, int)), issubclass(bool, int), hash(-1), id(len) == id(len))
print(1, 2, sep="-", end="!\n")
for action, *arguments in [
    (min, []), (max,), (sum, ["a"], ""), (chr, -1), (ord, "ab"), (ord, 1), (len, 1), (round, "1"),
    (next, []), (iter, 1, 2), (getattr, 1, 2), (vars, 1), (hex, 1.0), (aiter, 1), (anext, 1),
]:
    attempt(action, *arguments)
attempt(min, 1, 2, default=0)
attempt(print, sep=1)


class Box:
    pass


def scope(first, second):
    return dir(), locals(), vars(), "Box" in globals()


box = Box()
setattr(box, "".join(["si", "ze"]), 3)
print(vars(box), hasattr(box, "size"), getattr(box, "colour", None), scope(1, 2))
delattr(box, "size")
print(hasattr(box, "size"))
