# Objects that are not whole yet, or that change while they are being described.
import _lsprof
import mmap
import time
from itertools import compress


class Selection(compress):
    def __del__(self):
        next(self)


try:
    Selection([1], None)
except TypeError as error:
    print(error)

cell = (lambda contents: lambda: contents)(None).__closure__[0]


def slots():
    try:
        cell.cell_contents.__bases__ = (Base,)
    except TypeError as error:
        print(error)
    yield "slot"


class Base:
    __slots__ = ()


type("Early", (Base,), {"__classcell__": cell, "__slots__": slots()})


class Name(str):
    def __repr__(self):
        owners[0].__name__ = "Renamed"
        return "name"


class Refuser:
    def __set_name__(self, owner, name):
        owners.append(owner)
        raise ValueError


owners = []
try:
    type("".join(["Ow", "ner"]), (), {Name("a"): Refuser()})
except ValueError as error:
    print(error.__notes__)

try:
    time.pthread_getcpuclockid(256)
except ProcessLookupError:
    print("no such thread")

print(mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, prot=0)[0])


class Ticks:
    def __index__(self):
        profiler.clear()
        return 1


profiler = _lsprof.Profiler(Ticks, 1.0)
profiler.enable()
len("")
profiler.disable()
print("profiled")
