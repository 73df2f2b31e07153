"""Calls, classes, generators, exceptions and the modules close to the runtime."""

SETUP = """
import _imp, _opcode, _symtable, abc, ast, atexit, cProfile, copy, faulthandler, functools, gc, io
import signal, stat, sys, tokenize, tracemalloc, typing, warnings, weakref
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
thing = Thing()
partial, reference = functools.partial(plain, 1, c=3), weakref.ref(thing)
records = [(index, str(index), [index / 2]) for index in range(n)]
def echo():
    while True:
        try: yield
        except ValueError: pass
async def answer(): return 1
async def stream():
    while True:
        try: yield 1
        except ValueError: pass
def finish(awaitable):
    try: awaitable.send(None)
    except StopIteration: pass
def refuse(coroutine):
    try: coroutine.throw(ValueError)
    except ValueError: pass
def define():
    class Made(Base):
        size = 1
        def method(self): pass
def closed_stream():
    made = stream(); finish(anext(made)); finish(made.aclose())
class Slotted:
    __slots__ = "size", "__weakref__"
    def __getattr__(self, name): return 1
receiver, items, slotted, error = echo(), stream(), Slotted(), ValueError(1)
next(receiver); finish(anext(items))
group = ExceptionGroup("some", [kind(index) for index in range(n // 2) for kind in (KeyError, OSError)])
source = "def f(a, b):\\n    return [a + 1, b.c('text')]\\n" * (n // 30 + 1)
tree, code, weak_values = ast.parse(source), compile(source, "", "exec"), weakref.WeakValueDictionary(a=thing)
proxy, profiler = weakref.proxy(thing), cProfile.Profile()
warnings.filterwarnings("ignore", "unseen")
"""

SCALING = """
sum(count(n))
list(index for index in range(n))
[Thing(index) for index in range(n)]
list(map(plain, records))
copy.deepcopy(records)
group.split(KeyError)
group.subgroup(KeyError)
group.derive(group.exceptions)
compile(source, "", "exec")
compile(tree, "", "exec")
exec(code, {})
ast.parse(source)
list(tokenize.generate_tokens(io.StringIO(source).readline))
_symtable.symtable(source, "", "exec")
gc.get_referents(records)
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
reference()
weakref.ref(Thing())
eval("n + 1")
import os.path
sys._getframe().f_lineno
locals()
object()
type(thing)
id(thing)
globals()
str(thing)
format(thing)
bool(thing)
getattr(thing, "size")
getattr(thing, "absent", None)
hasattr(thing, "absent")
hasattr(Thing, "absent")
thing.extra = 1; delattr(thing, "extra")
thing.__dict__
thing.__class__.__name__
slotted.absent
isinstance(thing, int)
isinstance(Thing, int)
isinstance(thing, Slotted)
Thing.mro()
Thing.__subclasses__()
super(Thing, thing).method()
define()
property(plain).getter(plain).setter(plain).deleter(plain)
classmethod(plain)
staticmethod(plain)
functools.partial(plain, 1)
functools.wraps(plain)(lambda: 0)
thing.__reduce_ex__(4)
receiver.send(1)
receiver.throw(ValueError)
echo().close()
finish(answer())
refuse(answer())
answer().close()
finish(anext(aiter(items)))
finish(items.asend(1))
finish(items.athrow(ValueError))
closed_stream()
ValueError("text")
OSError(2, "text", "name")
str(error)
error.with_traceback(None)
ValueError().add_note("text")
sys.exc_info()
sys.getsizeof(thing)
sys.intern("a" + str(n))
sys.getrecursionlimit()
sys.audit("event", n)
proxy.size
weak_values["a"]
weakref.getweakrefcount(thing)
ast.Name("x", ast.Load())
list[int]
int | None
typing.TypeVar("T")
typing.Optional[int]
typing.cast(int, n)
__import__("os")
from os import path
_imp.is_builtin("sys")
_opcode.stack_effect(1)
gc.collect(0)
gc.is_tracked(thing)
warnings.warn("unseen")
atexit.unregister(plain)
signal.getsignal(signal.SIGINT)
stat.S_ISDIR(0o40755)
stat.filemode(0o40755)
faulthandler.is_enabled()
tracemalloc.is_tracing()
profiler.runcall(forward, 1)
"""
