"""The arguments that the sweep tries, as source text. None names a path outside its folder."""

NUMBERS = "0 1 2 3 -1 -2 7 64 256 1000 True 1.5 -0.0 1j".split()

USUAL = "0 1 'a' b'a' None () (1,2) [1,2] {'a':1} echo int self bytearray(64) Raw() ValueError(1)".split()

EXTREMES = """
    2**31-1 2**31 -2**31 2**32 2**61 2**62 -2**62 2**63-1 -2**63 2**63 2**64 -2**64-1 10**400
    1e308 -1e308 5e-324 1e19 float('inf') float('nan') slice(2**63,-2**63,-2**63)
""".split()

OTHERS = [
    *"None ... object() Broken() self type(self) int object ValueError ValueError(1)".split(),
    *"'' 'a' 'abc'*30 '1' 'é' '€a' '😀' '\\0' '\\ud800' 'utf-8' 'strict' '__class__'".split(),
    *"b'' b'a' b'abcdefgh'*9 b'\\xff\\0\\x80' bytearray() bytearray(b'abcdefgh'*80)".split(),
    *"memoryview(bytearray(16)) memoryview(bytes(16))[::-2] memoryview(bytes(8)).cast('d',())".split(),
    *"array.array('i',[1,2,3]) () (1,) (1,2) ('a','b') (1,2,3) ((1,2),(3,4)) (None,)*9".split(),
    *"[] [3,1,2] ['a','b'] [b'a',b'b'] [1.5,2.5] [('a',1),('b',2)] [[1],[2]] [None]*40".split(),
    *"{} {'a':1,'b':2} {1:2,3:4} {'a':'b'} set() {1,2,3} frozenset('ab') range(5)".split(),
    *"slice(None) slice(1,4) slice(None,None,-2) slice(Duck(0),Duck(4),Duck(1))".split(),
    *"slice(Duck(4),Duck(0),Duck(-2)) iter([1,2]) yields(1,2,3) yields('a','b') ducks()".split(),
    *"echo len returns(None) returns(1) returns('a') returns(b'a') returns(('a',1))".split(),
    *"Raw() io.StringIO('a') Liar(None) Liar(1) Liar(-5) Liar(2**62) Liar('a') Liar(b'a')".split(),
    *"plain_class() plain_class()() function() function().__code__ generator()".split(),
]

DISGUISES = "Duck({}) Duck({}) sub({}) inside({}) subs_inside({})".split()

# More, for the modules and types whose name starts with the key.
WORDS = {
    "builtins": ["'x+1'", "'eval'", "'exec'", "ast.parse('f(x)')", "'r'", "'wb'", "'>9.3f'"],
    "str": ["'{0}{a}{0!r:{0}}'", "'%s%(a)r'", "'%*d'", "'>9'", "{97:'xy',98:None}", "'replace'"],
    "byte": ["b'%s%b'", "'61 62'", "bytes(range(256))", "':'"],
    "int": ["'big'", "'little'", "',d'", "'9999999999c'"],
    "float": ["'0x1p99999999999'", "'.2147483647f'", "'_e'"],
    "memoryview": ["'B'", "'i'", "[2,2]", "(0,1)", "'F'", "[2**62,2**62]"],
    "array": ["'u'", "'w'", "'b'", "'d'", "array.array"],
    "_struct": [
        "bytes(8)",
        "bytes(4)",
        "'2i3s'",
        "'<q'",
        "'9999999999999999999x'",
        "'0p'",
        "'?e'",
        "'i'",
    ],
    "_codecs": ["'replace'", "'ignore'", "'surrogateescape'", "'hostile'", "'utf-16'", "'utf-7'"],
    "_codecs_": ["'gbk'", "'big5hkscs'", "'iso2022_kr'", "'euc_jp'", "'cp949'", "'big5'"],
    "_abc": ["collections.abc.Sized", "plain_class()"],
    "_thread": ["(0,)", "_thread._ExceptHookArgs((int,ValueError(1),None,None))"],
    "_warnings": ["UserWarning"],
    "_elementtree": ["Element('a')"],
    "_random": ["_random.Random(1).getstate()", "(2**32-1,)*624+(624,)"],
    "_contextvars": ["variable", "self.set(1)"],
    "_asyncio": ["future()", "coroutine()", "Liar(None)"],
    "posix": ["file()", "os.open(file(),os.O_RDWR)", "[bytearray(4)]", "'user.a'"],
    "mmap": ["-1", "4096", "slice(1,2)"],
    "select": ["os.pipe()[0]", "[]"],
    "sys": ["function().__code__"],
    "_multibytecodec": ["'replace'", "'hostile'", "b'\\x1b$B0!\\x1b('", "'漢'"],
    "_io": [
        "(b'ab',1,None)",
        "('ab','\\n',1,None)",
        "(b'',0)",
        "'r'",
        "'w+b'",
        "'\\n'",
        "'utf-16'",
        "'latin-1'",
        "'hostile'",
    ],
    "_hashlib": ["'sha256'", "'shake_128'"],
    "_zoneinfo": [
        "datetime.datetime(9999,12,31,tzinfo=self)",
        "datetime.datetime.min",
        "io.BytesIO(ZONE_FILE)",
    ],
    "_sre": ["'aab ab'", "b'aab'", "'(a)'", "[1]", "[14,4,0,1,1,16,97,1]", "['a',1,'b']"],
    "re.": ["'aab ab'", "bytearray(b'aab ab')", "'\\\\1\\\\g<n>'", "'n'"],
    "_json": ["'\"a\\\\u1234\"'", "'[1,{\"a\":2.5},NaN]'"],
    "_csv": ["['a,\"b\\n','c\"']", "','", "'excel'"],
    "_pickle": ["pickle.dumps([1,{'a':(2,)}])", "io.BytesIO(pickle.dumps([1,'a']))"],
    "marshal": ["marshal.dumps([1,function().__code__])"],
    "datetime": [
        "'2020-01-02'",
        "datetime.time(1)",
        "datetime.datetime(1,1,1,tzinfo=self)",
        "b'\\xff'*10",
        "b'\\0\\0\\1\\xff'",
        "'%Y%z%Z%f%:z'",
        "'2020-01-02T03:04:05+01:00'",
        "'03:04'",
        "9999",
        "Zone(None)",
    ],
    "time": ["(2020,1,2,3,4,5,6,7,0)", "(2**31-1,)*9", "(-2**31,1,1,0,0,0,0,1,0)", "'%c%Z'"],
    "decimal": ["'1e999999999999999999'", "'sNaN1'", "(0,(1,2),-1)", "'ROUND_UP'", "'>9,.2f'"],
    "sqlite3": ["'select f(x) from t'", "'insert into t values (?)'", "'select :a'", "'t'", "'x'"],
    "pyexpat": ["b'<a b=\"c\">d<!--e--><?f g?><h/></a>'", "b'<a'"],
    "xml": ["'<a b=\"c\">d<e/></a>'", "'b'", "'*'", "[Element('a'),Element('b')]"],
    "zlib": ["zlib.compress(b'abc'*99)", "15"],
    "_lzma": ["lzma.compress(b'abc')", "[{'id':33}]", "{'id':33}"],
    "_bz2": ["bz2.compress(b'abc')"],
    "unicodedata": ["'NFC'", "'NFKD'", "'DIGIT ONE'"],
    "_socket": ["'1.2.3.4'", "10", "bytes(4)", "bytes(16)", "[bytearray(4)]"],
    "code": ["(function().__code__,)", "b'\\x95\\0'"],
    "type": ["(plain_class(),)", "(list,)", "{'__slots__':['a']}"],
}
