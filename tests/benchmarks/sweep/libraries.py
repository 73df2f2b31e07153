"""Modules that stand on a system library: compression, hashes, TLS, SQLite and ctypes."""

SETUP = """
import bz2, ctypes, hashlib, hmac, lzma, random, sqlite3, ssl, zlib
random.seed(1)
data = b" ".join(b"%s%d" % (random.choice((b"alpha", b"beta", b"gamma")), random.randrange(99)) for _ in range(n // 4 + 1))
deflated, bzipped, xzipped = zlib.compress(data), bz2.compress(data), lzma.compress(data)
rows = [(index, f"name{index}", index / 7) for index in range(n // 4 + 1)]
database = sqlite3.connect(":memory:")
database.executescript("create table kept(id integer primary key, name, score); create table scratch(id, name, score)")
database.executemany("insert into kept values(?, ?, ?)", rows)
database.commit()
database.create_function("twice", 1, lambda number: 2 * number)
named = database.cursor()
named.row_factory = sqlite3.Row
class Point(ctypes.Structure): _fields_ = [("x", ctypes.c_int), ("y", ctypes.c_double)]
library, point, ints = ctypes.CDLL(None), Point(1, 2), list(range(n))
library.labs.argtypes, library.labs.restype = [ctypes.c_long], ctypes.c_long
numbers, callback = (ctypes.c_int * n)(*ints), ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(abs)
running, memory = hashlib.sha256(), ssl.MemoryBIO()
"""

SCALING = """
zlib.compress(data)
zlib.decompress(deflated)
zlib.decompressobj().decompress(deflated)
zlib.crc32(data)
zlib.adler32(data)
bz2.compress(data)
bz2.decompress(bzipped)
lzma.compress(data, preset=1)
lzma.decompress(xzipped)
hashlib.md5(data).hexdigest()
hashlib.sha1(data).digest()
hashlib.sha256(data).hexdigest()
hashlib.sha512(data).digest()
hashlib.sha3_256(data).digest()
hashlib.blake2b(data).digest()
hashlib.blake2s(data).digest()
running.update(data)
hmac.digest(b"key", data, "sha256")
hmac.compare_digest(data, data)
hashlib.pbkdf2_hmac("sha256", b"secret", b"salt", n // 20 + 1)
memory.write(data); memory.read()
database.executemany("insert into scratch values(?, ?, ?)", rows); database.rollback()
database.execute("select * from kept").fetchall()
database.execute("select sum(twice(id)) from kept").fetchone()
for row in named.execute("select * from kept"): row["name"]
(ctypes.c_int * n)(*ints)
numbers[:]
ctypes.create_string_buffer(data).raw
"""

SINGLE = """
hashlib.new("sha256")
running.copy()
hmac.new(b"key", data, "sha256").hexdigest()
ssl.RAND_bytes(16)
sqlite3.connect(":memory:").close()
database.execute("select name from kept where id = ?", (1,)).fetchone()
database.execute("select name from kept where id = :id", {"id": 1}).fetchone()
database.cursor()
library.labs(-5)
library.strlen(data)
callback(-5)
ctypes.c_int(n).value
ctypes.byref(point)
ctypes.pointer(point).contents
ctypes.sizeof(Point)
Point(1, 2)
point.x = point.x
numbers[2]
"""
