import _random
import _struct
from array import array


def show(function, *arguments):
    try:
        print(function(*arguments))
    except Exception as error:
        print(type(error).__name__, error)


for order in "<>=@":
    layout = _struct.Struct(order + "b 2x H i Q e f d ? c 3s 4p")
    packed = layout.pack(-1, 513, -70000, 2**64 - 1, 0.5, 0.25, 1e300, "yes", b"c", b"ab", b"wxyz")
    print(layout.size, packed.hex(), layout.unpack(packed))
show(_struct.pack, "B", 256)
show(_struct.pack, "<f", 1e300)
show(_struct.pack, "i", 1.0)
show(_struct.unpack_from, "<H", b"abc", 2)
show(_struct.calcsize, "9" * 30 + "b")
print(list(_struct.iter_unpack(">H", b"\0\1\0\2")))

numbers = array("h", range(10))
del numbers[1::3]
numbers[:2] = array("h", [-5])
numbers *= 2
numbers.reverse()
print(numbers, numbers[::-4], numbers.index(8), numbers < array("d", [9.5]))
show(numbers.append, 40000)
with memoryview(numbers) as view:
    view[0] = 77
    show(numbers.pop)
print(numbers.pop(0), array("w", "añ😀").tounicode(), array("f", [0.1]))

for seed in (0, -42, 2**100, 0.5):
    generator = _random.Random(seed)
    print(generator.random(), generator.getrandbits(5), generator.getrandbits(100))
