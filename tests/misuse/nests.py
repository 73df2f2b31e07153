"""Ways to wrap a value in another, any number of times, and things to do with the result."""

import ast, collections, contextvars, copy, csv, functools, io, itertools, json, marshal, operator
import pickle, re, sys, types, typing, weakref
from xml.etree.ElementTree import Element


class Link:
    def __init__(self, rest):
        self.rest = rest


class Slotted:
    __slots__ = ("rest",)
    __init__ = Link.__init__


class Finalized(Link):
    def __del__(self):
        pass


class Forwarder(Link):
    def __getattr__(self, name):
        return getattr(self.rest, name)


class Stepper(Link):
    def __anext__(self):
        return self.rest


class Items(list):
    pass


def having(value, **attributes):
    for name, attribute in attributes.items():
        setattr(value, name, attribute)
    return value


def finished_frame(rest):
    return sys._getframe()


def delegate(rest):
    yield from rest


async def awaiter(rest):
    await rest


def suspended(rest):
    generator = (lambda: (yield rest))()
    next(generator)
    return generator


def with_variable(rest, variable=contextvars.ContextVar("variable")):
    context = contextvars.Context()
    context.run(variable.set, rest)
    return context


def with_child(rest):
    parent = Element("a")
    parent.append(rest)
    return parent


def weakly(rest):
    holder = Link(rest)
    holder.reference = weakref.ref(holder, id)
    return holder


FRAME = finished_frame(None)
CODE = finished_frame.__code__
T = typing.TypeVar("T")


def iterator():
    return iter([(1,)] * 3)


# A name, what the innermost value is, and how to wrap it.
NESTS = {
    "list": (int, lambda rest: [rest]),
    "tuple": (int, lambda rest: (rest,)),
    "dict": (int, lambda rest: {"a": rest}),
    "frozenset": (int, lambda rest: frozenset([rest])),
    "instance": (int, Link),
    "instance with slots": (int, Slotted),
    "instance with __del__": (int, Finalized),
    "instance with __getattr__": (int, Forwarder),
    "instance with a weak reference": (int, weakly),
    "list subclass": (int, lambda rest: Items([rest])),
    "cell": (int, types.CellType),
    "function": (int, lambda rest: lambda: rest),
    "method": (lambda: id, lambda rest: types.MethodType(rest, 1)),
    "method's self": (int, lambda rest: types.MethodType(id, rest)),
    "built-in method": (int, lambda rest: rest.__sizeof__),
    "method wrapper": (lambda: id, lambda rest: rest.__call__),
    "staticmethod": (lambda: id, staticmethod),
    "classmethod": (lambda: id, classmethod),
    "property": (lambda: id, property),
    "super": (int, lambda rest: super(object, rest)),
    "partial": (lambda: id, lambda rest: having(functools.partial(rest), name=1)),
    "partial's argument": (int, lambda rest: functools.partial(id, rest)),
    "lru_cache": (lambda: id, lambda rest: functools._lru_cache_wrapper(rest, 0, False, tuple)),
    "cmp_to_key": (int, lambda rest: functools.cmp_to_key(operator.lt)(rest)),
    "itemgetter": (int, operator.itemgetter),
    "methodcaller": (int, lambda rest: operator.methodcaller("a", rest)),
    "generator": (iterator, delegate),
    "suspended generator": (int, suspended),
    "coroutine": (int, awaiter),
    "exception's context": (KeyError, lambda rest: having(KeyError(), __context__=rest)),
    "exception's cause": (KeyError, lambda rest: having(KeyError(), __cause__=rest)),
    "exception's argument": (int, ValueError),
    "exception group": (KeyError, lambda rest: ExceptionGroup("", [rest])),
    "traceback": (lambda: None, lambda rest: types.TracebackType(rest, FRAME, 0, 0)),
    "frame": (int, finished_frame),
    "code": (int, lambda rest: CODE.replace(co_consts=(rest,))),
    "slice": (int, slice),
    "namespace": (int, lambda rest: types.SimpleNamespace(a=rest)),
    "module": (int, lambda rest: having(types.ModuleType("a"), __spec__=rest)),
    "mappingproxy": (dict, types.MappingProxyType),
    "dict view": (int, lambda rest: {1: rest}.items()),
    "deque": (int, lambda rest: collections.deque([rest])),
    "OrderedDict": (int, lambda rest: collections.OrderedDict(a=rest)),
    "defaultdict": (dict, lambda rest: collections.defaultdict(rest.copy)),
    "weak reference": (lambda: None, lambda rest: weakref.ref(Link, rest or id)),
    "memoryview": (bytes, lambda rest: memoryview(pickle.PickleBuffer(rest))),
    "generic alias": (lambda: T, lambda rest: list[rest]),
    "alias's origin": (lambda: list, lambda rest: types.GenericAlias(rest, T)),
    "alias's list": (lambda: T, lambda rest: list[[rest]]),
    "context": (int, with_variable),
    "element": (lambda: Element("a"), with_child),
    "syntax tree": (lambda: ast.Constant(1), lambda rest: ast.UnaryOp(ast.Not(), rest)),
    "buffered stream": (lambda: io.BytesIO(b"a"), lambda rest: io.BufferedRandom(rest, 1)),
    "newline decoder": (lambda: None, lambda rest: io.IncrementalNewlineDecoder(rest, True)),
    "list iterator": (int, lambda rest: iter([rest])),
    "anext": (lambda: awaiter(None), lambda rest: anext(Stepper(rest), None)),
    "csv reader": (iterator, csv.reader),
    "callable iterator": (iterator, lambda rest: iter(rest.__next__, None)),
    "map": (iterator, lambda rest: map(tuple, rest)),
    "filter": (iterator, lambda rest: filter(None, rest)),
    "zip": (iterator, zip),
    "enumerate": (iterator, enumerate),
    "accumulate": (iterator, itertools.accumulate),
    "batched": (iterator, lambda rest: itertools.batched(rest, 1)),
    "chain": (iterator, itertools.chain),
    "chain of iterables": (iterator, itertools.chain.from_iterable),
    "compress": (iterator, lambda rest: itertools.compress([1], rest)),
    "cycle": (iterator, itertools.cycle),
    "dropwhile": (iterator, lambda rest: itertools.dropwhile(callable, rest)),
    "filterfalse": (iterator, lambda rest: itertools.filterfalse(callable, rest)),
    "groupby": (iterator, itertools.groupby),
    "islice": (iterator, lambda rest: itertools.islice(rest, 2)),
    "pairwise": (iterator, itertools.pairwise),
    "repeat": (int, lambda rest: itertools.repeat(rest, 1)),
    "starmap": (iterator, lambda rest: itertools.starmap(slice, rest)),
    "takewhile": (iterator, lambda rest: itertools.takewhile(id, rest)),
    "tee": (iterator, lambda rest: itertools.tee(itertools.chain(rest))[0]),
    "zip_longest": (iterator, itertools.zip_longest),
}


def build(name, depth):
    start, wrap = NESTS[name]
    chain = [start()]
    for _ in range(depth):
        chain[0] = wrap(chain[0])
    return chain.pop()  # a frame in it refers to this one


def compile_tree(tree):
    for node in ast.walk(tree):
        node.lineno = node.col_offset = 1
    compile(ast.Expression(tree), "tree", "eval")


def catch_part(group):
    try:
        raise group
    except* KeyError:
        raise


# Each takes two nests that are equal.
USES = {
    "repr": lambda a, b: repr(a),
    "str": lambda a, b: str(a),
    "hash": lambda a, b: hash(a),
    "==": operator.eq,
    "<": operator.lt,
    "|": operator.or_,
    "bool": lambda a, b: bool(a),
    "call": lambda a, b: a(),
    "attribute": lambda a, b: [hasattr(a, name) for name in ("a", "__doc__", "__name__", "closed")],
    "abstract": lambda a, b: a.__isabstractmethod__,
    "parameters": lambda a, b: a.__parameters__,
    "subscript": lambda a, b: a[int],
    "isinstance": lambda a, b: (isinstance(1, a), issubclass(int, a)),
    "startswith": lambda a, b: "".startswith(a),
    "hint": lambda a, b: operator.length_hint(a),
    "next": lambda a, b: next(iter(a)),
    "send": lambda a, b: a.send(None),
    "throw": lambda a, b: a.throw(KeyError),
    "read": lambda a, b: a.read(),
    "decode": lambda a, b: a.decode(""),
    "close": lambda a, b: a.close(),
    "except*": lambda a, b: isinstance(a, ExceptionGroup) and catch_part(a),
    "walk": lambda a, b: isinstance(a, Element) and (list(a.iter()), copy.deepcopy(a)),
    "pickle": lambda a, b: pickle.dumps(a),
    "marshal": lambda a, b: marshal.dumps(a),
    "json": lambda a, b: json.dumps(a),
    "constant": lambda a, b: compile_tree(ast.Constant(a)),
    "code": lambda a, b: hash(CODE.replace(co_consts=(a,))),
    "compile": lambda a, b: isinstance(a, ast.AST) and compile_tree(a),
}


def recursive(method, use, *bases):
    """Uses an instance whose special method is the built-in that calls that method."""
    kind = type("Recursive", bases, {})
    instance = kind()
    setattr(kind, method, staticmethod(functools.partial(use, instance)))
    return lambda depth: use(instance)


def through_python(use):
    """A Python function that calls itself by way of C, as deep as it is asked."""

    def descend(depth):
        return depth and use(descend, depth - 1)

    return descend


def subclasses(depth):
    root = kind = type("Root", (), {})
    for _ in range(min(depth, 3000)):
        kind = type("Kind", (kind,), {"__slots__": ()})
    hasattr(kind(), "a")
    root.__len__ = root.a = id
    collections.abc.Sequence.register(root)
    root.__bases__ = root.__bases__


def source(opening, middle, closing=""):
    return lambda depth: compile(opening * depth + middle + closing * depth, "source", "exec")


# Each takes a depth.
FEATS = {
    "__repr__": recursive("__repr__", repr),
    "__hash__": recursive("__hash__", hash),
    "__len__": recursive("__len__", len),
    "__iter__": recursive("__iter__", iter),
    "__index__": recursive("__index__", operator.index),
    "__buffer__": recursive("__buffer__", lambda value, *_: memoryview(value)),
    "__getattr__": recursive("__getattr__", lambda value, *_: value.a),
    "__reduce__": recursive("__reduce__", pickle.dumps),
    "sort key": through_python(lambda again, depth: sorted([depth], key=again)),
    "substitution": through_python(lambda again, depth: re.sub("a", lambda _: again(depth), "a")),
    "eval": through_python(lambda again, depth: eval("again(depth)")),
    "generator expression": through_python(lambda again, depth: next(again(depth) for _ in "a")),
    "subclasses": subclasses,
    "json.loads": lambda depth: json.loads('[{"a":' * depth),
    "marshal.loads": lambda depth: marshal.loads(b")\1" * depth + b"N"),
    "pickle.loads": lambda depth: hash(pickle.loads(b"N" + b"\x85" * depth + b".")),
    "re's groups": lambda depth: re.match("(" * min(depth, 5000) + ")*" * min(depth, 5000), ""),
    "re's repeats": lambda depth: re.match("(?:(a)|b)*?c", "ab" * depth),
    "format": lambda depth: ("{0:" * depth + "}" * depth).format(1),
    "brackets": source("(", "1", ")"),
    "unary operators": source("-", "a"),
    "binary operators": source("a+", "a"),
    "powers": source("a**", "a"),
    "attributes": source("", "a", ".a"),
    "calls": source("", "a", "()"),
    "conditions": source("a if a else ", "a"),
    "lambdas": source("lambda:", "a"),
    "elifs": source("", "if a:0\n", "elif a:0\n"),
    "ast.parse": lambda depth: ast.parse("a+" * depth + "a"),
}
