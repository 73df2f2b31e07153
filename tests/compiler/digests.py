"""Prints a checksum of the code of each random program, or its error.

digests.txt is this script's output under CPython 3.13.16.
"""

import binascii
import sys
import warnings

from random_programs import program

FIELDS = """qualname firstlineno flags argcount posonlyargcount kwonlyargcount stacksize names varnames
    cellvars freevars consts code exceptiontable linetable""".split()


def describe(value):
    if isinstance(value, type(describe.__code__)):
        return [describe(getattr(value, "co_" + field)) for field in FIELDS]
    if isinstance(value, tuple):
        return [describe(item) for item in value]
    return sorted(map(repr, value)) if isinstance(value, frozenset) else value


warnings.simplefilter("ignore")
for seed in range(int(sys.argv[1])):
    try:
        code = compile(program(seed), "random", "exec", optimize=seed % 3)
        print(seed, binascii.crc32(ascii(describe(code)).encode()))
    except SyntaxError as error:
        print(seed, error.lineno, error.offset, error.msg)
