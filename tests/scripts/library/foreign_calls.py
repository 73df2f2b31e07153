import ctypes as c
import errno

libc = c.CDLL(None, use_errno=True)


class Division(c.Structure):
    _fields_ = [("quotient", c.c_int), ("remainder", c.c_int)]


class Header(c.BigEndianStructure):
    _fields_ = [("version", c.c_uint8, 4), ("length", c.c_uint8, 4), ("total", c.c_uint16), ("name", c.c_char * 3)]


libc.div.restype = Division
result = libc.div(17, 5)
print(result.quotient, result.remainder, libc.strlen(b"four"), libc.wcslen("f😀"))
print(libc.close(-1), c.get_errno() == errno.EBADF)
print(bytes(Header(4, 5, 258, b"ab")), Header.total.offset, memoryview(result).format)

text = c.create_string_buffer(40)
libc.snprintf.argtypes = c.c_char_p, c.c_size_t, c.c_char_p
libc.snprintf(text, len(text), b"%d %.2f %s", -7, c.c_double(2.5), b"end")
print(text.value)

numbers = (c.c_int * 5)(3, -1, 4, 1, -5)
Comparison = c.CFUNCTYPE(c.c_int, c.POINTER(c.c_int), c.POINTER(c.c_int))
libc.qsort(numbers, len(numbers), c.sizeof(c.c_int), Comparison(lambda a, b: a[0] - b[0]))
print(numbers[:], c.cast(numbers, c.POINTER(c.c_uint))[0])

# A callback on a thread that Python did not start.
start = c.CFUNCTYPE(c.c_void_p, c.c_void_p)(lambda argument: argument + 1)
thread, answer = c.c_ulong(), c.c_void_p()
libc.pthread_create(c.byref(thread), None, start, c.c_void_p(41))
libc.pthread_join(thread, c.byref(answer))
print(answer.value)

split = c.CFUNCTYPE(c.c_double, c.c_double, c.POINTER(c.c_int))(("frexp", libc), ((1, "x"), (2, "power")))
print(split(x=40.0))

shared = bytearray(4)
c.c_uint16.from_buffer(shared, 2).value = 0x1FFFE
print(shared)
for attempt in (lambda: libc.strlen(1.5), lambda: c.POINTER(c.c_int)()[0], lambda: numbers[5], lambda: libc.snprintf(text)):
    try:
        attempt()
    except Exception as error:
        print(type(error).__name__, error)


# Text stored through an anonymous field stays alive, however many other fields there are.
class Label(c.Structure):
    _fields_ = [("label", c.c_char_p)]


class Wide(c.Structure):
    _anonymous_ = ["inner"]
    _fields_ = [("inner", Label)] + [(f"text{n}", c.c_char_p) for n in range(300)]


wide = Wide()
wide.label = bytes(bytearray(b"label"))
for n in range(300):
    setattr(wide, f"text{n}", b"%05d" % n)
print(wide.label, len(wide._objects))
