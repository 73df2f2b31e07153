"""Instances of the built-in types, as source text, and the names that such text may use."""

import _abc, _asyncio, _blake2, _csv, _json, _lsprof, _multibytecodec, _pickle, _queue, _random
import _socket, _sre, _string, _symtable, _thread, _tokenize, _typing, _weakref
import array, ast, codecs, collections, contextvars, datetime, functools, io, itertools, json
import marshal, mmap, operator, os, pickle, re, select, struct, sys, time, types, typing
import unicodedata, _strptime

from hostile import *
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser

for name in "bz2 lzma zlib decimal sqlite3 pyexpat _hashlib _ssl _zoneinfo".split():
    globals()[name] = attempt(__import__, name)

codecs.register_error("hostile", lambda error: (strike(), ("?", error.end))[1])
for name in "utf-16 utf-7 latin-1 ascii iso2022_jp shift_jis".split():
    codecs.lookup(name)


def plain_class():
    class Plain:
        is_disposable = True
        field = Duck(1)

    return Plain


def function():
    cell = Duck(1)

    def inner(first=Duck(1), *rest, key=Duck(2)) -> int:
        strike()
        return cell

    return inner


def generator():
    local = Duck(1)
    try:
        yield local
        yield from yields(1, 2)
    finally:
        strike()


@types.coroutine
def pause():
    strike()
    yield


async def coroutine():
    await pause()


async def async_generator():
    await pause()
    yield Duck(1)


def started(iterator):
    iterator.send(None)
    return iterator


def caught():
    try:
        raise ValueError(Duck(1))
    except ValueError as error:
        return error


def after(value, **calls):
    for name, arguments in calls.items():
        getattr(value, name)(*arguments)
    return value


def having(value, **attributes):
    for name, attribute in attributes.items():
        setattr(value, name, attribute)
    return value


def ducks_dict():
    return {Duck(key): Duck(key) for key in (1, 9, 17)}


def file():
    with open("file", "wb") as stream:
        stream.write(b"one\ntwo\n")
    return "file"


def database():
    connection = sqlite3.connect(":memory:")
    connection.executescript("create table t(x); insert into t values (zeroblob(9)), (1), ('a')")
    connection.create_function("f", 1, echo)
    connection.set_trace_callback(echo)
    return connection


def parser():
    handlers = "StartElement EndElement CharacterData Comment ProcessingInstruction".split()
    return having(pyexpat.ParserCreate(), **{f"{name}Handler": echo for name in handlers})


def tree():
    return after(Element(Duck("a"), {"k": Duck(1)}), extend=[[Element(Duck("b")) for _ in "123"]])


def socket():
    near, far = _socket.socketpair()
    far.close()
    return near


def tls():
    context = _ssl._SSLContext(_ssl.PROTOCOL_TLS_CLIENT)
    return context._wrap_bio(_ssl.MemoryBIO(), _ssl.MemoryBIO(), False)


def future():
    made = _asyncio.Future(loop=Liar(None))
    for _ in range(3):
        made.add_done_callback(Duck(echo))
    return made


class Zone(datetime.tzinfo):
    def __init__(self, answer=datetime.timedelta(hours=1)):
        self.utcoffset = self.dst = self.tzname = returns(answer)


class Slotted:
    __slots__ = ("slot",)


T = typing.TypeVar("T")
Point = collections.namedtuple("Point", "x y")
type Alias[U] = list[U]
lasting = Duck(5)
variable = contextvars.ContextVar("variable")
ZONE_FILE = b"TZif" + bytes(32) + struct.pack(">2i", 1, 4) + bytes(6) + b"UTC\0"

ENDLESS = """
itertools.count(1, 2)
itertools.count(Duck(1), Duck(2))
itertools.cycle(ducks())
""".split("\n")[1:-1]

FINITE = r"""
None
...
NotImplemented
object()
True
int(5)
int(-2**70)
float(1.5)
complex(1, 2)
str('a {0} %s b')
str('é€😀 {a} %(a)s')
bytes(b'a %s b')
bytearray(b'a %s b' * 99)
memoryview(bytearray(600))
memoryview(bytearray(32)).cast('i', (2, 4))
memoryview(Duck(bytearray(600)))[::-2]
tuple(ducks())
list(ducks())
list([3, 1, 2] * 30)
dict(ducks_dict())
dict({'a': Duck(1), 'b': Duck(2)})
set(ducks())
frozenset(ducks())
range(1, 9, 2)
range(2**64, 2**64 + 3)
slice(Duck(1), Duck(5), Duck(2))
ducks_dict().keys()
ducks_dict().values()
ducks_dict().items()
types.MappingProxyType(ducks_dict())
types.SimpleNamespace({'a': Duck(1), 'b': Duck(2)})
iter(ducks())
iter(tuple(ducks()))
iter(set(ducks()))
iter(ducks_dict())
iter(ducks_dict().values())
iter(ducks_dict().items())
reversed(ducks_dict())
reversed(ducks_dict().values())
reversed(ducks_dict().items())
reversed(ducks())
reversed(Duck([1, 2]))
iter('abc')
iter('é€')
iter(b'abc')
iter(bytearray(b'abc'))
iter(memoryview(b'abc'))
iter(range(3))
iter(range(2**64, 2**64 + 3))
iter(yields(1, 2).__next__, Duck(2))
iter(type('Items', (), {'__getitem__': lambda _, index: Duck([1, 2])[index]})())
enumerate(yields(1, 2), 2**63 - 1)
zip(yields(1, 2), ducks())
map(echo, yields(1, 2), ducks())
filter(echo, ducks())
type('Plain', (plain_class(),), {'is_disposable': True, 'a': Duck(1)})
plain_class()()
super(Zone, Zone())
property(echo, echo, echo, Duck('doc'))
classmethod(Duck(echo))
staticmethod(Duck(echo))
function()
types.FunctionType(function().__code__, {}, 'name', (1,), function().__closure__)
function().__code__
function().__code__.co_lines()
function().__code__.co_positions()
types.CodeType(0, 0, 0, 0, 1, 0, b'\x95\0g\0', (None,), (), (), 'f', 'f', 'f', 1, b'', b'')
types.CellType(Duck(1))
types.MethodType(Duck(echo), Duck(1))
types.ModuleType('name', Duck('doc'))
[].append
[].__len__
list.append
list.__len__
vars(dict)['fromkeys']
Slotted.slot
types.FunctionType.__code__
Point.x
generator()
started(generator())
started(generator()).gi_frame
started(generator()).gi_frame.f_locals
(lambda local: sys._getframe())(Duck(1))
(lambda a, b: sys._getframe().f_locals)(Duck(1), Duck(2))
coroutine()
started(coroutine())
coroutine().__await__()
async_generator()
async_generator().asend(None)
async_generator().aclose()
anext(async_generator(), 1)
caught()
types.TracebackType(None, caught().__traceback__.tb_frame, 0, 1)
BaseException(Duck(1), 2)
ExceptionGroup('a', [caught(), ExceptionGroup('b', [KeyError()])])
OSError(2, Duck('a'), 'b', None, 'c')
BlockingIOError(11, 'a', 3)
SyntaxError('a', ('b', 1, 2, 'c', 3, 4))
ImportError('a')
AttributeError('a')
NameError('a')
KeyError(Duck(1))
StopIteration(Duck(1))
SystemExit(1)
UnicodeEncodeError('ascii', 'é€', 0, 1, 'why')
UnicodeDecodeError('ascii', b'\xff', 0, 1, 'why')
UnicodeTranslateError('é', 0, 1, 'why')
types.GenericAlias(list, (T, Duck(1), [T]))
iter(list[int])
int | list[T]
typing.TypeVar('T', int, str)
typing.ParamSpec('P')
typing.ParamSpecArgs(typing.ParamSpec('P'))
typing.ParamSpecKwargs(typing.ParamSpec('P'))
typing.TypeVarTuple('Ts')
typing.TypeAliasType('A', int)
typing.NoDefault
Alias
_weakref.ref(Zone, echo)
_weakref.ref(Duck(1))
_weakref.proxy(Zone)
_weakref.proxy(lasting)
_weakref.proxy(pause())
array.array('i', range(200))
array.array('w', 'abc')
array.array('d', [1.5] * 99)
iter(array.array('b', b'abc'))
collections.deque(ducks())
collections.deque(ducks(), 5)
iter(collections.deque(ducks()))
reversed(collections.deque(ducks()))
collections.OrderedDict(ducks_dict())
collections.OrderedDict(ducks_dict()).keys()
collections.OrderedDict(ducks_dict()).values()
collections.OrderedDict(ducks_dict()).items()
iter(collections.OrderedDict(ducks_dict()).items())
collections.defaultdict(returns(Duck(1)), ducks_dict())
itertools.accumulate(ducks(), echo)
itertools.batched(yields(1, 2, 3), 2)
itertools.chain(yields(1), Duck([2]))
itertools.combinations(ducks(), 2)
itertools.combinations_with_replacement(ducks(), 2)
itertools.compress(ducks(), ducks())
itertools.dropwhile(echo, ducks())
itertools.filterfalse(echo, ducks())
itertools.groupby(ducks(), echo)
next(itertools.groupby(ducks(), echo))[1]
itertools.islice(yields(1, 2, 3, 4), 1, 4, 2)
itertools.pairwise(yields(1, 2, 3))
itertools.permutations(ducks(), 2)
itertools.product(ducks(), ducks())
itertools.repeat(Duck(1), 3)
itertools.starmap(echo, [Duck([1]), [2]])
itertools.takewhile(echo, ducks())
itertools._tee(yields(1, 2))
itertools._tee_dataobject(yields(1, 2), [1], None)
itertools.zip_longest(yields(1), yields(1, 2))
functools.partial(Duck(echo), Duck(1))
functools.partial(echo, key=Duck(1))
functools._lru_cache_wrapper(echo, 2, False, tuple)
after(functools.lru_cache(1)(echo), __call__=[Duck(1)])
functools.cache(echo)
functools.cmp_to_key(echo)(Duck(1))
operator.attrgetter('real.imag', 'real')
operator.itemgetter(Duck(0), 1)
operator.methodcaller('count', Duck(1))
contextvars.Context()
contextvars.ContextVar('name')
variable.set(Duck(1))
after(contextvars.Context(), run=[variable.set, Duck(1)]).items()
io.BytesIO(b'one\ntwo' * 99)
io.BytesIO(b'one').getbuffer().obj
io.StringIO('one\r\né€' * 99, None)
io.FileIO(file(), 'r+')
io.BufferedReader(Raw(), 8)
io.BufferedWriter(Raw(), 8)
io.BufferedRandom(Raw(), 8)
after(io.BufferedRandom(Raw(), 8), read=[1], write=[b'ab'])
io.BufferedRWPair(Raw(), Raw(), 8)
io.TextIOWrapper(Raw(), 'utf-8', 'strict', None)
after(io.TextIOWrapper(io.BufferedRandom(Raw('a\nb'.encode('utf-16'))), 'utf-16'), read=[1])
after(io.TextIOWrapper(Raw(), 'ascii', 'hostile'), write=['ab'])
io.IncrementalNewlineDecoder(Duck(codecs.getincrementaldecoder('utf-8')()), True)
io.IncrementalNewlineDecoder(None, True)
Raw()
io.BufferedIOBase()
io.TextIOBase()
mmap.mmap(-1, 4096)
mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, 0)
mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, mmap.PROT_READ)
iter(mmap.mmap(-1, 9))
os.scandir()
(file(), *os.scandir())[1]
os.stat_result((1,) * 10)
sys.float_info
os.terminal_size((1, Duck(2)))
time.struct_time((1,) * 9)
select.poll()
select.epoll()
socket()
struct.Struct('2i')
struct.Struct('i').iter_unpack(bytearray(8))
re.compile('(a)(?P<n>b)?')
re.compile(b'(a)*')
re.compile('(a)(?P<n>b)?').search('xab')
re.compile(b'(a)').search(bytearray(b'xab'))
re.compile(b'a').scanner(bytearray(b'aaa'))
datetime.date(2020, 2, 29)
datetime.date(2020, 1, 1).isocalendar()
datetime.time(1, 2, 3, 4, Zone())
datetime.datetime(9999, 12, 31, 23, 59, 59, 9, Zone())
datetime.datetime(1, 1, 1)
datetime.timedelta(1, 2, 3)
datetime.timedelta.max
datetime.timezone(datetime.timedelta(hours=1), 'name')
datetime.tzinfo()
_zoneinfo.ZoneInfo.from_file(io.BytesIO(ZONE_FILE))
decimal.Decimal('-1.50')
decimal.Context(9, 'ROUND_UP', -99, 99, 1, 0, [], [])
decimal.Context().flags
decimal.localcontext()
_random.Random(1)
_queue.SimpleQueue()
after(_queue.SimpleQueue(), put=[Duck(1)])
_thread.allocate_lock()
_thread.RLock()
_thread._local()
_thread._ThreadHandle()
_lsprof.Profiler(returns(1), 0.5, True, True)
_pickle.Pickler(Raw(), 2)
having(_pickle.Pickler(Raw(), 5, buffer_callback=echo), dispatch_table=Duck({}))
_pickle.Pickler(Raw()).memo
_pickle.Unpickler(Raw(pickle.dumps([1, {'a': (b'b' * 9, Zone)}])))
_pickle.Unpickler(Raw()).memo
pickle.PickleBuffer(bytearray(9))
_json.make_scanner(json.JSONDecoder(object_hook=echo, parse_int=echo))
_json.make_encoder({}, returns(1), repr, None, ':', ',', True, False, True)
_json.make_encoder(None, echo, returns('a'), None, ':', ',', False, True, True)
_csv.Dialect(None, ',')
_csv.reader(yields('a,"b', 'c",d', 'e'))
_csv.writer(Liar(1))
_string.formatter_parser('a{0!r:3}')
_string.formatter_field_name_split('a.b[c]')[1]
codecs.charmap_build('abc' + '\ufffe' * 253)
codecs.getincrementalencoder('iso2022_jp')('hostile')
codecs.getincrementaldecoder('iso2022_jp')('hostile')
codecs.getreader('shift_jis')(Raw(), 'hostile')
codecs.getwriter('shift_jis')(Raw(), 'hostile')
codecs.getwriter('shift_jis').codec
unicodedata.ucd_3_2_0
_tokenize.TokenizerIter(yields('if a:\n', ' "b\n').__next__, extra_tokens=True)
_symtable.symtable('def f(a): pass', 'name', 'exec')
ast.Name('a', ast.Load())
future()
_asyncio.Future(loop=Liar(None))
future().__await__()
_asyncio.Task(coroutine(), loop=Liar(None))
_blake2.blake2b(b'a')
_blake2.blake2s(b'a')
_hashlib.new('sha256')
_hashlib.new('shake_128')
_hashlib.hmac_new(b'a', b'b', 'sha256')
zlib.compressobj()
zlib.decompressobj()
zlib._ZlibDecompressor(15, b'')
bz2.BZ2Compressor(1)
bz2.BZ2Decompressor()
lzma.LZMACompressor(1, -1, 0)
lzma.LZMADecompressor(0, 2**24)
_ssl._SSLContext(_ssl.PROTOCOL_TLS_CLIENT)
_ssl.MemoryBIO()
_ssl.SSLError(1, 'a')
tls()
database()
sqlite3.Connection(':memory:')
sqlite3.Cursor(database())
having(database(), row_factory=echo, text_factory=echo).execute('select f(x) from t')
sqlite3.Row(database().execute('select 1 a, 2 b'), (1, 2))
database().blobopen('t', 'x', 1)
parser()
having(parser(), buffer_text=True)
Element('a', {'k': 'v'})
tree()
tree().iter('b')
tree().itertext()
TreeBuilder(returns(Element('a')))
after(TreeBuilder(), start=['a', {}], data=[Duck('b')])
XMLParser()
XMLParser(target=Liar(None))
""".split("\n")[1:-1]
