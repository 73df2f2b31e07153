"""Asks for more than `ulimit -v` allows, in many ways, and goes on after each."""

import gc
import json
import math
import os
import re
import resource
import struct
import sys
import zlib
from array import array
from collections import deque
from decimal import Decimal
from itertools import batched, combinations_with_replacement, product, repeat, tee

assert resource.getrlimit(resource.RLIMIT_AS)[0] in range(200_000_000), "this needs ulimit -v"
T = 10**12
sys.setrecursionlimit(2**31 - 1)


def descend():
    descend()


def chain(width):
    links = None
    while True:
        links = (links,) * width


TOO_LARGE = [
    lambda: "x" * T,
    lambda: "é" * T,
    lambda: b"x" * T,
    lambda: bytearray(T),
    lambda: bytes(T),
    lambda: bytearray(b"x") * T,
    lambda: bytearray(b"x").__imul__(T),
    lambda: [0] * T,
    lambda: [0, 1, 2] * 2**62,
    lambda: [0].__imul__(T),
    lambda: (0,) * T,
    lambda: deque([0]) * T,
    lambda: array("d", [0]) * T,
    lambda: array("d", [0]) * 2**62,
    lambda: 1 << T,
    lambda: -3 << T,
    lambda: 10**10**10,
    lambda: 2**T,
    lambda: pow(7, T),
    lambda: 7**10**30,
    lambda: (1 << 10**9) ** 2,
    lambda: (1 << 10**9) * (1 << 10**9),
    lambda: math.factorial(10**10),
    lambda: math.comb(2 * T, T),
    lambda: math.perm(T, 10**10),
    lambda: (1).to_bytes(T),
    lambda: os.urandom(T),
    lambda: format(1, f"{T}"),
    lambda: format(1, f"0{T},"),
    lambda: format("x", f"^{T}"),
    lambda: format(1.5, f".{2**31 - 1}f"),
    lambda: format(1j, f"{T}"),
    lambda: "%*d" % (T, 1),
    lambda: "%.*f" % (2**31 - 10, 1),
    lambda: "%.*d" % (2**31 - 10, 1),
    lambda: b"%*s" % (T, b""),
    lambda: "x".center(T),
    lambda: "x".zfill(T),
    lambda: b"x".ljust(T),
    lambda: ("\t" * 1000).expandtabs(2**31 - 1),
    lambda: ("x" * 10**6).replace("x", "x" * 10**6),
    lambda: ("x" * 10**6).replace("", "x" * 10**6),
    lambda: (b"x" * 10**6).replace(b"x", b"x" * 10**6),
    lambda: ("x" * 10**6).join(["x"] * 10**6),
    lambda: b"".join([b"x" * 10**6] * 10**6),
    lambda: ("x" * 10**6).translate({120: "x" * 10**6}),
    lambda: repr(["x" * 10**6] * 10**6),
    lambda: json.dumps(["x" * 10**6] * 10**6),
    lambda: json.dumps([[1]], indent=T),
    lambda: re.sub("x", "x" * 10**6, "x" * 10**6),
    lambda: list(range(T)),
    lambda: tuple(range(T)),
    lambda: [*range(T)],
    lambda: sorted(range(T)),
    lambda: bytes(repeat(0, T)),
    lambda: list(repeat(0, T)),
    lambda: list(repeat(0)),
    lambda: set(range(T)),
    lambda: [[i] for i in range(T)],
    lambda: [3**5000 + i for i in range(T)],
    lambda: compile("x = 1\n" * 10**7, "", "exec"),
    lambda: next(product("ab", repeat=T)),
    lambda: next(combinations_with_replacement("ab", T)),
    lambda: tee("ab", T),
    lambda: next(batched(repeat(0), T)),
    lambda: struct.pack(f"{T}x"),
    lambda: struct.pack(f"{T}s", b""),
    lambda: open("/dev/zero", "rb").read(T),
    lambda: open("/dev/zero", "rb").read(),
    lambda: open("/dev/zero").readline(),
    lambda: open("/dev/zero", "rb", buffering=2**31 - 1),
    lambda: zlib.decompress(zlib.compress(b""), bufsize=T),
    lambda: int(Decimal("1e999999999999")),
    lambda: Decimal("1e999999999999").as_integer_ratio(),
    lambda: format(Decimal("1e999999999999"), "f"),
    lambda: re.match("(a|b)*c", "a" * 10**8),
    lambda: [type("C", (), {}) for i in range(T)],
    lambda: [(7**20_000 + i) ** 3 // 11**500 for i in range(T)],
    lambda: chain(1),
    lambda: chain(7),
    descend,
]
UNCOUNTABLE = [
    lambda: "xy" * 2**62,
    lambda: b"x" * 10**30,
    lambda: 1 << 10**30,
    lambda: list(range(10**30)),
]

for expected, requests in [(MemoryError, TOO_LARGE), (OverflowError, UNCOUNTABLE)]:
    for request in requests:
        try:
            request()
        except expected:
            gc.collect()
            assert len(bytes(10_000_000))
        else:
            sys.exit(f"line {request.__code__.co_firstlineno} succeeded")
