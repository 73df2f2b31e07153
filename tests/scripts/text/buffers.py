# bytearray as a mutable sequence, and memoryview.
def show(label, action):
    try:
        print(label, ascii(action()))
    except Exception as error:
        print(label, type(error).__name__, error)


array = bytearray(range(10))
array[2:4] = b"abcd"
del array[::3]
del array[:2]
array.insert(-1, 255)
array.extend(array)
array[::-5] = [1, 2, 3]
array *= 2
print(array, array.pop(), array.hex(":", 4), bytes.fromhex("0a ff"))
show("range", lambda: array.append(256))
show("source", lambda: bytes("text"))
show("source", lambda: bytearray(1.5))

queue = bytearray()
for round in range(2000):
    queue += b"0123456789"
    del queue[:9]
print(len(queue), queue[:12])

array = bytearray(range(24))
with memoryview(array) as view:
    show("resize", lambda: array.append(0))
    view[1:7:2] = view[2:5]
    print(view[::-5].tolist(), view[::-5].contiguous, view[:4] == b"\0\2\2\3")
    grid = view.cast("H", [3, 4])
    print(grid.shape, grid.strides, grid[2, -1], grid.tobytes("F")[:6])
    show("value", lambda: grid.__setitem__((0, 0), -1))
    show("cast", lambda: grid.cast("i"))
    grid.release()
show("released", lambda: view[0])
array.append(0)

halves = memoryview(bytearray(6)).cast("e")
halves[0], halves[1], halves[2] = 1.5, 65504, 1e-7
print(halves.tolist(), hash(memoryview(b"abc")) == hash(b"abc"))
show("readonly", lambda: memoryview(b"abc").__setitem__(0, 1))
