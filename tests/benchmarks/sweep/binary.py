"""What only bytes have, codecs, memory views, arrays and structs."""

SETUP = """
import array, binascii, codecs, struct
line = " ".join(("the quick brown fox jumps over a lazy dog".split() * n)[:n])
accented, mixed, japanese = line.replace("o", "ö"), line + " 日本語", "日本語の文" * n
russian, chinese, korean, astral = "слово " * n, "中文字" * n, "한국어 " * n, "a 🦊" * n
data, utf8, dense, cyrillic = line.encode(), mixed.encode(), japanese.encode(), russian.encode()
accented8, astral8, latin1 = accented.encode(), astral.encode(), accented.encode("latin-1")
utf16, utf32, utf7 = mixed.encode("utf-16"), mixed.encode("utf-32"), mixed.encode("utf-7")
shift_jis, gbk, escaped = japanese.encode("shift_jis"), chinese.encode("gbk"), mixed.encode("unicode_escape")
buffer, view, table = bytearray(data), memoryview(data), bytes.maketrans(b"abc", b"xyz")
writable = memoryview(bytearray(data))
hexadecimal, armoured, quoted = data.hex(), binascii.b2a_base64(data), binascii.b2a_qp(latin1)
octets, reals = list(data), [index / 7 for index in range(n)]
ints, doubles = array.array("i", range(n)), array.array("d", reals)
twin, raw, typed = ints[:], doubles.tobytes(), memoryview(doubles)
record, many = struct.Struct("<IhHd4s"), struct.Struct(f">{n}d")
packed, decoder = record.pack(1, 2, 3, 4.0, b"abcd"), codecs.getincrementaldecoder("utf-8")()
records = packed * n
"""

SCALING = """
line.encode()
line.encode("ascii")
accented.encode()
mixed.encode()
japanese.encode()
russian.encode()
astral.encode()
mixed.encode("utf-16")
line.encode("utf-16-le")
astral.encode("utf-16-be")
mixed.encode("utf-32")
mixed.encode("utf-7")
mixed.encode("utf-8-sig")
accented.encode("latin-1")
accented.encode("cp1252")
russian.encode("koi8-r")
accented.encode("ascii", "replace")
accented.encode("ascii", "ignore")
accented.encode("ascii", "xmlcharrefreplace")
accented.encode("ascii", "backslashreplace")
mixed.encode("unicode_escape")
japanese.encode("shift_jis")
japanese.encode("iso2022_jp")
chinese.encode("gbk")
chinese.encode("big5")
chinese.encode("big5hkscs")
korean.encode("euc_kr")
data.decode()
data.decode("ascii")
buffer.decode()
str(utf8, "utf-8")
accented8.decode()
dense.decode()
cyrillic.decode()
astral8.decode()
latin1.decode("latin-1")
latin1.decode("cp1252")
latin1.decode("utf-8", "replace")
latin1.decode("utf-8", "surrogateescape")
utf16.decode("utf-16")
utf32.decode("utf-32")
utf7.decode("utf-7")
escaped.decode("unicode_escape")
shift_jis.decode("shift_jis")
gbk.decode("gbk")
decoder.decode(utf8)
codecs.getincrementaldecoder("gbk")().decode(gbk)
data.hex()
data.hex(":")
buffer.hex()
bytes.fromhex(hexadecimal)
bytearray.fromhex(hexadecimal)
data.translate(table)
data.translate(None, b"aeiou")
buffer.translate(table)
hash(data + b"!")
sum(data)
bytes(n)
bytes(octets)
bytes(buffer)
bytearray(n)
bytearray(data)
bytearray(octets)
buffer.copy().clear()
buffer.reverse()
bytearray().extend(data)
grown = bytearray(); [grown.append(octet) for octet in octets]
buffer[:] = data
buffer.extend(data); del buffer[: len(data)]
view.tobytes()
view.tolist()
view.hex()
view == writable
bytes(view[::2])
writable[:] = data
typed.tolist()
for item in typed: pass
binascii.b2a_base64(data)
binascii.a2b_base64(armoured)
binascii.hexlify(data)
binascii.unhexlify(hexadecimal)
binascii.b2a_qp(latin1)
binascii.a2b_qp(quoted)
binascii.crc32(data)
binascii.crc_hqx(data, 0)
array.array("d", reals)
array.array("i", range(n))
array.array("d").frombytes(raw)
array.array("d").fromlist(reals)
ints.tolist()
ints.tobytes()
ints[::2]
ints + ints
ints * 3
ints == twin
ints.count(3)
ints.index(n - 1)
twin.reverse(); twin.reverse()
twin.byteswap(); twin.byteswap()
sum(doubles)
repr(ints)
many.pack(*reals)
many.unpack(raw)
list(record.iter_unpack(records))
"""

SINGLE = """
bytes.maketrans(b"abc", b"xyz")
bytearray.maketrans(b"abc", b"xyz")
buffer.append(1); buffer.pop()
buffer.insert(0, 1); buffer.remove(1)
buffer[2] = 101
memoryview(data).release()
with memoryview(buffer): pass
view[2]
view[1:4]
view.cast("b")
view.toreadonly()
view.nbytes
writable[2] = 101
typed[2]
ints[2]
doubles[2] = 0.5
ints.append(1); ints.pop()
ints.insert(0, -1); ints.remove(-1)
codecs.lookup("utf-8")
codecs.encode(line, "utf-8")
binascii.a2b_uu(binascii.b2a_uu(data))
struct.pack("<Id", n, 0.5)
struct.unpack("<IhHd4s", packed)
struct.calcsize("<Id")
struct.Struct("<Id")
record.pack(1, 2, 3, 4.0, b"abcd")
record.unpack(packed)
record.unpack_from(records, 20)
record.pack_into(writable, 0, 1, 2, 3, 4.0, b"abcd")
"""
