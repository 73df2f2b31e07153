"""Strings, bytes, formatting, codecs and regular expressions."""

SETUP = """
import binascii, re, struct
words = ("the quick brown fox jumps over a lazy dog".split() * n)[:n]
line = " ".join(words)
twin, accented, wide = line[:-1] + line[-1], line.replace("o", "ö"), line + " 日本語"
data, utf8 = line.encode(), wide.encode()
armoured, table = binascii.b2a_base64(data), str.maketrans("abc", "xyz")
word, blank, address = map(re.compile, (r"\\w+", r"\\s+", r"[\\w.]+@\\w+\\.\\w+"))
entry = re.compile(r'(\\S+) \\[([^]]+)] "(\\w+) (\\S+)" (\\d+)')
name, real, layout = "hello", 3.14159, "%8.3f %5d %-8s"
"""

SCALING = """
line + wide
line == twin
line[1:]
line[::-1]
line * 2
line.split()
line.rsplit("o")
line.splitlines()
" ".join(words)
line.find("lazy cat")
wide.rfind("lazy cat")
"!" in line
line.count("fox")
line.replace("fox", "wolf")
line.partition("cat")
line.upper()
accented.upper()
wide.casefold()
line.title()
line.swapcase()
line.expandtabs()
line.translate(table)
line.isprintable()
repr(line)
ascii(wide)
hash(line + name)
list(line)
line.encode()
wide.encode()
wide.encode("utf-16")
accented.encode("latin-1")
accented.encode("cp1252")
data.decode()
utf8.decode()
data.split()
data.upper()
data.hex()
data.replace(b"o", b"0")
repr(data)
sum(data)
bytearray(data)
bytes(memoryview(data)[::2])
binascii.b2a_base64(data)
binascii.a2b_base64(armoured)
binascii.crc32(data)
word.findall(line)
blank.split(line)
blank.sub("_", line)
word.sub(lambda match: match[0], line)
address.search(line)
"""

SINGLE = """
line.strip()
line.startswith("the")
line.endswith(("a", "dog"))
line.removeprefix("the")
name.center(20)
name.zfill(9)
name.isalpha()
name.isidentifier()
name < line
f"{name} {n}"
f"{real:.2f} {n:>6,} {name!r}"
"{} {key}".format(n, key=name)
layout % (real, n, name)
entry.match('host [10/Oct/2000] "GET /a.gif" 200').groups()
re.fullmatch(r"\\d+", "2326")
struct.unpack("<Id", struct.pack("<Id", n, real))
"""
