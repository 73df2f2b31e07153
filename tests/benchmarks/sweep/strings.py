"""What str, bytes and bytearray have in common, for each of them and each width of character."""

SETUP = """
words = ("the quick brown fox jumps over a lazy dog".split() * n)[:n]
def family(convert):
    line = convert(" ".join(words))
    return line, line[:-1] + line[-1:], line.split(), convert("".join(words)), convert("a line\\t\\n" * n)
plain, plain_twin, plain_words, plain_letters, plain_lines = family(str)
latin, latin_twin, latin_words, latin_letters, latin_lines = family(lambda text: text.replace("e", "é"))
wide, wide_twin, wide_words, wide_letters, wide_lines = family(lambda text: text.replace("e", "ę"))
data, data_twin, data_words, data_letters, data_lines = family(str.encode)
array, array_twin, array_words, array_letters, array_lines = family(lambda text: bytearray(text.encode()))
plain_digits, plain_blanks, plain_capitals = "7" * n, " " * n, "A" * n
data_digits, data_blanks, data_capitals = b"7" * n, b" " * n, b"A" * n
array_digits, array_blanks, array_capitals = map(bytearray, (data_digits, data_blanks, data_capitals))
plain_title, data_title, array_title = plain.title(), data.title(), array.title()
"""


def for_each(names: str, statements: str) -> str:
    """In a statement, `@` stands for the name, and `$` for the prefix of its literals."""
    return "".join(
        statements.replace("@", name).replace("$", "b" * (name in ("data", "array")))
        for name in names.split()
    )


BY_CONTENT = """
@ + @
@ == @_twin
@ < @_twin
@[1:]
@[::-1]
@ * 3
@.split()
@.split($"o")
@.rsplit($"o")
@_lines.splitlines()
@_lines.expandtabs()
@[3:4].join(@_words)
$"!" in @
@.find($"lazy cat")
@.rfind($"lazy cat")
@.rfind($"!")
@.count($"fox")
@.count($"o")
@.replace($"fox", $"wolf")
@.replace($"o", $"0")
@.partition($"cat")
@.rpartition($"cat")
@.upper()
@.lower()
@.title()
@.capitalize()
@.swapcase()
@.center(9 * n)
@_letters.isalpha()
@_letters.isalnum()
@.islower()
@.isascii()
repr(@)
list(@)
for item in @: pass
"""

BY_FAMILY = """
@_digits.isdigit()
@_blanks.isspace()
@_capitals.isupper()
@_title.istitle()
@_blanks.strip()
@_digits.lstrip($"0123456789")
@_blanks.rstrip()
@.startswith(@_twin)
@.ljust(9 * n)
@.rjust(9 * n)
@_digits.zfill(2 * n)
$"<%s>" % @
"""

AT_ONE_PLACE = """
@[2]
@[1:4]
len(@)
@.index($"quick")
@.rindex($"fox")
@.strip()
@.startswith($"th")
@.endswith(($"a", $"dog"))
@.removeprefix($"th")
@.removesuffix($"r")
@.split($" ", 1)
@.split(maxsplit=1)
"""

SCALING = for_each("plain latin wide data", BY_CONTENT) + for_each("plain data", BY_FAMILY)
SINGLE = for_each("plain wide data array", AT_ONE_PLACE) + for_each("array", BY_CONTENT + BY_FAMILY)
