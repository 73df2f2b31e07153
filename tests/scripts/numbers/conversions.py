import sys


def show(function, *arguments):
    try:
        print(repr(function(*arguments)))
    except (ArithmeticError, TypeError, ValueError) as error:
        print(type(error).__name__, error)


class Index:
    def __index__(self):
        return 2**70


class Wrong:
    def __int__(self):
        return "1"

    def __float__(self):
        return 1


class Tagged(int):
    pass


for source in (" -1_000\n", "١٢٣", "1__0", b"12", memoryview(b"7 "), 1e20, Index(), Wrong(), None):
    show(int, source)
    show(float, source)
for text, base in (("0x_fF", 0), ("zz", 36), ("010", 0), ("1", 1), (1, 10)):
    show(int, text, base)
for text in ("0x1.8p1", "-0x.8p-1073", "0x1p-1075", "0x1.00000000000008001", "0x1p1024", "p1", "inf"):
    show(float.fromhex, text)
for arguments in (("(1+2j)",), ("1 + 2j",), (1j, 1j), (Index(), -0.0), ("1", 1), ([],)):
    show(complex, *arguments)

show(int, float("nan"))
show(float, 10**400)
show(pow, 3, -1, 7)
show(pow, 2, -1, 4)
show(pow, -8, 0.5)
show(pow, 10.0, 400)
show(divmod, 2**80, 0)
show((256).to_bytes, 1)
show(round, 2.675, 2)
show(round, 2500, -3)

big = Tagged(-(2**100))
big.note = "kept"
print(big, big.note, type(+big), type(big.real), True & True, True + True, True | 2)

show(str, 10**4300)
show(int, "1" * 4301)
sys.set_int_max_str_digits(0)
print(len(str(10**4300)))
