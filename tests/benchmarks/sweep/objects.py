"""Calls, classes, generators, exceptions and the modules close to the runtime."""

SETUP = """
import abc, contextvars, copy, functools, gc, io, marshal, os, pickle, sys, threading, time, weakref
def plain(a, b=1, *, c=2): return a
def forward(*args, **kwargs): return plain(*args, **kwargs)
def count(limit):
    yield from range(limit)
def fail(): raise ValueError(1)
def recover():
    try: fail()
    except ValueError: pass
class Base(abc.ABC):
    def method(self): return 1
class Thing(Base):
    def __init__(self, size=0): self.size = size
    def method(self): return super().method()
    def __eq__(self, other): return True
    def __hash__(self): return 1
    def __len__(self): return 1
    def __add__(self, other): return self
    def __enter__(self): pass
    def __exit__(self, *details): pass
    double = property(lambda self: self.size)
thing, lock, variable = Thing(), threading.Lock(), contextvars.ContextVar("variable")
partial, reference = functools.partial(plain, 1, c=3), weakref.ref(thing)
records = [(index, str(index), [index / 2]) for index in range(n)]
pickled, marshalled, lines = pickle.dumps(records), marshal.dumps(records), "a line\\n" * n
"""

SCALING = """
sum(count(n))
list(index for index in range(n))
[Thing(index) for index in range(n)]
list(map(plain, records))
pickle.dumps(records)
pickle.loads(pickled)
marshal.dumps(records)
marshal.loads(marshalled)
list(io.StringIO(lines))
list(io.TextIOWrapper(io.BytesIO(lines.encode()), "utf-8"))
print(*range(n), file=io.StringIO())
"""

SINGLE = """
plain(1, c=2)
forward(1, c=2)
partial(2)
lambda: thing
Thing(size=1)
thing.method()
thing.double
thing == n
thing + 1
hash(thing)
len(thing)
repr(thing)
vars(Thing())
dir(thing)
setattr(thing, "size", 1)
isinstance(thing, Base)
issubclass(int, Base)
callable(thing)
copy.copy(thing)
type("Made", (), {"size": 1})
recover()
next(count(n))
with thing: pass
with lock: pass
reference()
weakref.ref(Thing())
variable.reset(variable.set(1))
eval("n + 1")
import os.path
sys._getframe().f_lineno
locals()
time.monotonic()
os.stat(".")
os.fspath("a")
"""
