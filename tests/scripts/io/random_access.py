# Property: a buffered stream with a tiny buffer acts as the BytesIO beneath it would, and a text
# stream reads the same lines and finds its way back, however its input is cut into chunks.
from _io import BufferedRandom, BytesIO, StringIO, TextIOWrapper

state = 1


def below(limit):
    global state
    state = (state * 1103515245 + 12345) % 2**31
    return (state >> 8) % limit


def compare_bytes(size):
    model, raw = BytesIO(), BytesIO()
    stream = BufferedRandom(raw, size)
    for _ in range(150):
        name, *arguments = [
            ("write", bytes(b"ab\n"[below(3)] for _ in range(below(20)))),
            ("read", below(20)),
            ("readline", below(20) - 1),
            ("seek", below(60)),
            ("seek", below(5), 1),
            ("truncate", below(60)),
            ("tell",),
        ][below(7)]
        if getattr(stream, name)(*arguments) != getattr(model, name)(*arguments):
            return False
    stream.flush()
    return raw.getvalue() == model.getvalue()


def compare_text(newline, chunk):
    text = "".join("ab\n\r\né€\N{SNAKE}"[below(8)] for _ in range(40))
    stream = TextIOWrapper(BytesIO(text.encode()), "utf-8", newline=newline)
    stream._CHUNK_SIZE = chunk
    places = [(stream.tell(), stream.readline()) for _ in range(41)]
    lines = [line for _, line in places if line]
    if newline in (None, "", "\n") and lines != StringIO(text, newline).readlines():
        return False
    return all(stream.seek(place) == place and stream.readline() == line for place, line in places)


print([compare_bytes(size) for size in (1, 2, 7, 16, 64)])
for newline in (None, "", "\n", "\r", "\r\n"):
    print(ascii(newline), [compare_text(newline, chunk) for chunk in (1, 2, 5, 100)])
