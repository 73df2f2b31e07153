"""Pickles are the same bytes as in CPython, read back as they were, and refuse bad input."""

import io
import pickle


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


class Record:
    class Inner:
        __slots__ = ("size",)

    def __init__(self):
        self.inner = Record.Inner()
        self.inner.size = 3
        self.again = self


def checksum(data):
    return int.from_bytes(data) % 1_000_000_007


shared = ["shared"]
values = [None, True, 255, 65536, -(2**63), 10**40, 1.5, "\u20ac\n\\", b"\0\xff", bytearray(b"ab")]
values += [(), (1,), (1, 2, 3, 4), shared, shared, {1}, frozenset({2}), range(3), 2j, type(None)]
values += [list(range(2500)), dict.fromkeys(range(2000)), "long" * 40_000]
for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
    data = pickle.dumps(values, protocol)
    file = io.BytesIO()
    pickle.dump(values, file, protocol)
    file.write(b"rest")
    reader = io.BufferedReader(io.BytesIO(file.getvalue()))
    print(protocol, len(data), checksum(data), pickle.loads(data) == values)
    print(pickle.load(reader) == values, reader.read())

for protocol in (2, 5):
    record = pickle.loads(pickle.dumps(Record(), protocol))
    print(record.inner.size, record.again is record, list(vars(record)))

buffers = []
data = pickle.dumps(pickle.PickleBuffer(b"outside"), 5, buffer_callback=buffers.append)
print(data, bytes(pickle.loads(data, buffers=buffers)))

for bad in (b"", b"\x80\x09", b"\xff", b"K", b"a.", b"h\x01.", b"(K\x01d.", b"cos\nnothing"):
    attempt(lambda: pickle.loads(bad))
attempt(lambda: pickle.dumps(item for item in ()))
