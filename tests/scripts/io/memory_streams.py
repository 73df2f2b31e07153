# BytesIO and StringIO: overwriting, gaps, sharing, views and line ends.
from _io import BytesIO, StringIO


def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


start = b"one\ntwo\nthree"
stream = BytesIO(start)
print(list(stream), stream.tell())
stream.seek(4)
stream.write(b"TWO")
snapshot = stream.getvalue()
print(hash(snapshot) == hash(b"one\nTWO\nthree"))
stream.seek(16)
stream.write(bytearray(b"!"))
print(start, snapshot, stream.getvalue())
with stream.getbuffer() as view:
    view[0] = ord("O")
    attempt(lambda: stream.write(b"x"))
    attempt(stream.close)
print(stream.truncate(3), stream.getvalue(), stream.read(), stream.seek(-9, 2))
attempt(lambda: stream.seek(-1))
attempt(lambda: stream.read("1"))
stream.close()
attempt(stream.getvalue)

text = StringIO("plain")
text.seek(2)
text.write("\N{SNAKE}")
print(ascii(text.getvalue()))
text.seek(2)
text.write("a")
print(text.getvalue() == "plain", text.getvalue().isascii())
text.seek(7)
text.write("é")
print(ascii(text.getvalue()))
for newline in (None, "", "\n", "\r", "\r\n"):
    text = StringIO("a\nb\r\nc\r\u0a0dd", newline)
    print(ascii(newline), ascii(text.readlines()), text.newlines)
attempt(lambda: StringIO(newline="x"))
attempt(lambda: StringIO().write(b""))
attempt(lambda: StringIO.__new__(StringIO).read())
