# Our layers over a program's own: short and blocked writes, bad answers, re-entry and closing.
import _io


def attempt(action):
    try:
        print(repr(action()))
    except BlockingIOError as error:
        print("blocked after", error.characters_written)
    except Exception as error:
        print(type(error).__name__, error)


class Raw(_io._RawIOBase):
    room = 0

    def __init__(self):
        self.taken = b""

    def readable(self):
        return True

    writable = readable

    def write(self, data):
        count = min(len(data), self.room, 3)
        self.taken += bytes(data[:count])
        self.room -= count
        return count or None

    def readinto(self, target):
        return len(target) + 1

    def __repr__(self):
        return "<raw>"


raw = Raw()
writer = _io.BufferedWriter(raw, 4)
raw.room = 5
attempt(lambda: writer.write(b"0123456789abcdef"))
raw.room = 100
writer.flush()
print(raw.taken)
attempt(_io.BufferedReader(Raw(), 4).read1)

raw.write = lambda data: writer.write(b"again")
writer.write(b"x")
attempt(writer.flush)
del raw.write

text = _io.TextIOWrapper(writer, "latin-1", newline="\r\n")
print("é", file=text)
attempt(lambda: text.write("€"))
attempt(text.read)
del text
print(raw.taken, raw.closed)

text = _io.TextIOWrapper(_io.BytesIO(), "ascii")
text.write = lambda piece: print("caught", repr(piece))
print("own write", file=text)
text.detach()
attempt(text.flush)
