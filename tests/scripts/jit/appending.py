"""Strings grow in place wherever they are kept, and nothing that shares one sees it."""

COUNT = 30_000


def in_variable(start, piece):
    text, kept = start, []
    for index in range(COUNT):
        try:
            text = text + piece
            if index % 7000 == 0:
                kept.append(text)
        except TypeError:
            text = piece
    return [*map(len, kept), len(text)]


def with_choice():
    text, kept = "", []
    for index in range(COUNT):
        text += "a" if index % 2 else "bc"
        copy = text
        text = copy + ("d" if index % 3 else "")
        if index % 9000 == 0:
            kept.append(copy)
    return [*map(len, kept), len(text)]


def in_cell():
    text, total = "", 0

    def add(piece):
        nonlocal text
        before = text if len(text) % 5000 == 0 else ""
        text += piece
        return len(before)

    for index in range(COUNT):
        total += add("\u20ac" if index == 25_000 else "a")
    return total, len(text), text.index("\u20ac")


def in_global():
    global shared
    shared += "b"


print(in_variable("", "ab"), in_variable((), ())[-1], in_variable(0, "c"), in_cell())
print(with_choice())
shared, lengths = "", 0
for index in range(COUNT):
    earlier = shared if index % 3000 == 0 else ""
    in_global()
    shared += "c"
    if index % 10_000 == 9_999:
        shared += shared
    lengths += len(earlier)
print(len(shared), lengths, shared[-4:])
