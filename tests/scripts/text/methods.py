# The methods that str, bytes and bytearray share, on each family and each width of str.
def show(label, action):
    try:
        print(label, ascii(action()))
    except Exception as error:
        print(label, type(error).__name__, ascii(str(error)))


CALLS = [
    ("split",), ("split", " "), ("split", None, 1), ("rsplit", None, 1), ("rsplit", "o", 2),
    ("split", ""), ("splitlines",), ("splitlines", True), ("partition", "o"), ("rpartition", "zz"),
    ("strip",), ("lstrip", " t"), ("rstrip",), ("find", "o", 4), ("rfind", "o", 0, -3),
    ("index", "zz"), ("count", ""), ("count", "o", 2, 100), ("find", "", 99), ("startswith", " "),
    ("endswith", "x", 0, 3), ("replace", "o", "0"), ("replace", "", "-", 3), ("replace", "wo", ""),
    ("center", 31, "*"), ("ljust", 2), ("rjust", 30), ("zfill", 28), ("expandtabs", 4), ("title",),
    ("capitalize",), ("swapcase",), ("upper",), ("lower",), ("removeprefix", " o"),
    ("removesuffix", "\n"), ("isascii",), ("istitle",), ("isspace",), ("find", 1.5), ("split", 3),
]

for extra in ["", "\xe9", "\u03a3", "\U0001f40d"]:
    text = f" one\tTwo {extra}\r\nwords{extra} \x1c\n"
    for name, *args in CALLS:
        show(name, lambda: getattr(text, name)(*args))

for family in [bytes, bytearray]:
    data = family(b" one\tTwo \xe9\r\nwords \x1c\n")
    for name, *args in CALLS:
        args = [arg.encode() if isinstance(arg, str) else arg for arg in args]
        show(name, lambda: getattr(data, name)(*args))

# Results take the narrowest width, so they equal and hash like the same text from elsewhere.
wide = "abc\U0001f40d\u20ac\xe9"
for part in [wide[:3], wide.replace("\U0001f40d\u20ac\xe9", ""), wide[2::-1][::-1], wide.rstrip(wide[3:])]:
    print(part == "abc", hash(part) == hash("abc"), part.isascii())

show("join", lambda: "\u20ac".join(["a", "\xe9", ""]))
show("join", lambda: ",".join(["a", 1]))
show("join", lambda: b",".join([b"a", bytearray(b"b"), memoryview(b"c")]))
show("sigma", lambda: "\u03a3A\u03a3 A\u03a3'. \u0130\xdf".lower())
show("fold", lambda: "Stra\xdfe \ufb01".casefold() + "\xdf\u01c6".title())
show("translate", lambda: "hello \u20ac".translate(str.maketrans("e\u20ac", "\xe9$", "l")))
show("translate", lambda: b"hello".translate(bytes.maketrans(b"e", b"E"), b"l"))
show("repr", lambda: repr("it's \"\x00\x7f\xa0\xe9\u200b\U0001f40d\\"))
show("repeat", lambda: ("ab" * 3, "a" * -1, b"x" * 2))

grown = ""
for piece in ["a", "bc", "\xe9", "\u20ac", "d"] * 300:
    grown += piece
print(len(grown), grown == "abc\xe9\u20acd" * 300)
