"""Has threads use, close and change one object at once. Anything may be raised; nothing may crash.

These are the objects whose methods let other threads run while they work.
"""

import argparse
import os
import random
import signal
import sys
import threading
import time
import warnings

START = """
import bz2, csv, hashlib, hmac, io, itertools, lzma, mmap, os, pickle, queue
import select, socket, sqlite3, ssl, time, zlib, marshal, pyexpat, functools, gc, sys
DATA = bytes(range(256)) * 300
def pause(value=None):
    time.sleep(0)
    return value
def opened(mode, **options):
    with open("file", "wb") as file:
        file.write(b"line\\n" * 9000)
    return open("file", mode, **options)
def connected():
    pair = socket.socketpair()
    for end in pair:
        end.settimeout(0.001)
    return pair
def database():
    made = sqlite3.connect(":memory:", check_same_thread=False, timeout=0)
    made.create_function("pause", 1, pause)
    made.executescript("create table t(x); insert into t values (zeroblob(9000)), (2), (3)")
    return made
def slow(items):
    for item in items:
        yield pause(item)
"""
FILE_USES = """x.read(9000); x.readline(); x.readlines(99); next(x); x.seek(0); x.tell(); x.truncate(99); x.flush()
x.write(chunk); x.writelines(slow([chunk] * 3)); repr(x); rarely(x.close); rarely(x.detach)"""
BUFFER_USES = "buffer.clear(); buffer.extend(DATA); buffer.__init__(DATA)"
DECOMPRESSING = "x.decompress(packed[:900]); x.decompress(packed, 9000); x.unused_data; x.eof; rarely(x.__init__)"

# What to make, and what to do with it.
RACES = {
    "raw file": (
        "x = opened('r+b', buffering=0); chunk = DATA",
        f"{FILE_USES}; x.readinto(buffer); x.readall(); {BUFFER_USES}",
    ),
    "buffered file": (
        "x = opened('r+b'); chunk = DATA[:5000]",
        f"{FILE_USES}; x.readinto(buffer); x.peek(); x.read1(); rarely(lambda: x.__init__(x.raw, 99)); {BUFFER_USES}",
    ),
    "text file": (
        "x = opened('r+'); chunk = 'a\\n' * 3000",
        f"{FILE_USES}; x.reconfigure(encoding='utf-16'); print(1, 2, file=x); rarely(lambda: x.__init__(x.buffer))",
    ),
    "pair": (
        "x = io.BufferedRWPair(opened('rb', buffering=0), opened('wb', buffering=0)); chunk = DATA",
        FILE_USES,
    ),
    "folder": (
        "[os.mknod(str(n)) for n in range(30) if not os.path.exists(str(n))]; x = os.scandir()",
        "next(x).stat(); next(x).is_dir(); rarely(x.close); rarely(x.__del__)",
    ),
    "map": (
        "x = mmap.mmap(-1, 99999, mmap.MAP_PRIVATE); f = opened('r+b', buffering=0)",
        "x.read(); x.seek(0); x.flush(); x.find(b'a'); x.resize(4096); x.resize(99999); f.write(x); f.readinto(x); hashlib.md5(x); zlib.crc32(x); rarely(x.close)",
    ),
    "socket": (
        "x, y = connected()",
        f"x.send(buffer); y.recv_into(buffer); y.recv(9999); x.sendall(DATA); x.sendmsg([buffer, DATA]); y.recvmsg_into([buffer]); rarely(x.close); rarely(y.detach); {BUFFER_USES}",
    ),
    "poll": (
        "x = select.poll(); e = select.epoll(); a, b = connected(); both = [a, b]",
        "x.poll(1); x.register(a); x.unregister(a); x.register(b, 1); x.modify(b, 1); e.poll(0.001); e.register(a, 1); rarely(e.close); select.select(both, [], [], 0.001); both.clear()",
    ),
    "hash": (
        "x = hashlib.sha256(); y = hashlib.blake2b(); z = hmac.new(b'a', None, 'sha1')",
        f"x.update(buffer); y.update(buffer); z.update(buffer); x.copy(); y.digest(); z.digest(); x.digest(); hashlib.pbkdf2_hmac('md5', buffer, buffer, 9); {BUFFER_USES}",
    ),
    "deflate": (
        "x = zlib.compressobj(1)",
        f"x.compress(buffer); x.flush(zlib.Z_SYNC_FLUSH); x.copy(); rarely(x.flush); {BUFFER_USES}",
    ),
    "inflate": (
        "x = zlib.decompressobj(); packed = zlib.compress(DATA * 3)",
        f"{DECOMPRESSING}; x.decompress(x.unconsumed_tail, 999); x.copy(); rarely(x.flush)",
    ),
    "gzip's inflate": (
        "x = zlib._ZlibDecompressor(); packed = zlib.compress(DATA * 3)",
        DECOMPRESSING,
    ),
    "bz2": (
        "x = bz2.BZ2Decompressor(); y = bz2.BZ2Compressor(1); packed = bz2.compress(DATA, 1)",
        f"{DECOMPRESSING}; y.compress(buffer); rarely(y.flush); {BUFFER_USES}",
    ),
    "lzma": (
        "x = lzma.LZMADecompressor(); y = lzma.LZMACompressor(preset=0); packed = lzma.compress(DATA, preset=0)",
        f"{DECOMPRESSING}; y.compress(buffer); rarely(y.flush); {BUFFER_USES}",
    ),
    "sqlite": (
        "x = database(); c = x.cursor(); b = x.blobopen('t', 'x', 1)",
        "c.execute('select pause(x) from t'); c.fetchall(); next(c); c.executemany('insert into t values (?)', slow([(1,), (buffer,)])); x.rollback(); x.commit(); b.read(); b.seek(0); b.write(b'a'); x.serialize(); x.interrupt(); x.create_function('pause', 1, abs); rarely(b.close); rarely(c.close); rarely(x.close); rarely(c.__del__); rarely(lambda: x.__init__(':memory:', check_same_thread=False)); buffer.clear()",
    ),
    "tls": (
        "c = ssl.create_default_context(); c.check_hostname = False; a, b = connected(); x = c.wrap_socket(a, do_handshake_on_connect=False); s = x._sslobj",
        "s.do_handshake(); s.read(9, buffer); s.write(buffer); s.shutdown(); b.send(DATA[:99]); b.recv(9999); s.session; s.cipher(); c.load_verify_locations('absent'); c.set_ciphers('ALL'); c.get_ca_certs(); setattr(s, 'context', ssl.SSLContext()); rarely(x.close); buffer.clear()",
    ),
    "queue": (
        "x = queue.SimpleQueue()",
        "x.put([]); x.get(timeout=0.001); x.get_nowait(); x.qsize()",
    ),
    "generator": (
        "y = slow(range(99)); x = (lambda: (yield from y))()",
        "next(x); next(x); next(y); x.gi_frame.f_locals['y']; x.gi_yieldfrom; rarely(x.close); rarely(y.close); rarely(lambda: x.throw(KeyError)); rarely(lambda: y.gi_frame.clear())",
    ),
    "iterators": (
        "x, y = itertools.tee(slow(range(999))); g = itertools.groupby(range(999), pause); z = zip(map(pause, x), itertools.cycle(y)); p = itertools.pairwise(itertools.chain(map(pause, range(99)), y))",
        "next(x); next(y); list(next(g)[1]); next(z); next(p)",
    ),
    "pickler": (
        "f = opened('r+b', buffering=0); x = pickle.Pickler(f); y = pickle.Unpickler(f); items = [DATA, [1], {2: DATA[1:]}]",
        "x.dump(items); y.load(); f.seek(0); x.clear_memo(); x.memo.copy(); marshal.dump(items, f); items.append([DATA[2:]]); items.pop(); rarely(lambda: x.__init__(f)); rarely(lambda: y.__init__(f))",
    ),
    "csv": (
        "x = csv.reader(slow(['a,\"b', 'c\",d'] * 99)); y = csv.writer(opened('w', buffering=1))",
        "next(x); y.writerow(slow('abc')); y.writerows(x)",
    ),
    "expat": (
        "x = pyexpat.ParserCreate(); x.StartElementHandler = lambda *_: pause(); x.buffer_text = True; x.CharacterDataHandler = pause",
        "x.Parse('<a>b<c>'); x.GetInputContext(); setattr(x, 'buffer_size', 9); setattr(x, 'StartElementHandler', None); x.ExternalEntityParserCreate('a'); x.CurrentLineNumber",
    ),
    "cache": (
        "x = functools.lru_cache(2)(pause); items = [3, 1, 2] * 5",
        "x(1); x(2); x(3); x.cache_clear(); items.sort(key=x); items.append(1); items.pop(); gc.collect(0)",
    ),
    "frames": (
        "y = [[]]",
        "[dict(frame.f_locals) for frame in sys._current_frames().values()]; sum(pause(k) for k in range(9)); sys._current_exceptions(); [pause() for _ in y]; gc.get_referrers(y)",
    ),
}


def rarely(action):
    if random.randrange(12) == 0:
        action()


def use_at_random(uses, names):
    for use in random.choices(uses, k=30):
        try:
            eval(use, names)
        except Exception:
            pass


def race(making, using, seconds):
    uses = [compile(use, use, "eval") for use in using.replace("\n", "; ").split("; ")]
    start = {"rarely": rarely}
    exec(START, start)
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        names = start | {"buffer": bytearray(start["DATA"])}
        exec(making, names)
        threads = [threading.Thread(target=use_at_random, args=(uses, names)) for _ in range(3)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()


def survives(name, seconds):
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    signal.alarm(int(seconds) + 30)
    race(*RACES[name], seconds)
    os._exit(0)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seconds", type=float, default=3, help="for each kind of object")
parser.add_argument("names", nargs="*", default=list(RACES))
options = parser.parse_args()

warnings.simplefilter("ignore")
sys.unraisablehook = id
sys.setswitchinterval(1e-5)
crashes = [name for name in options.names if not survives(name, options.seconds)]
print(f"{len(options.names)} races, {len(crashes)} crashed or hung", *crashes, sep=", ")
sys.exit(bool(crashes))
