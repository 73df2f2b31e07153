"""Streams, files, processes, threads and event loops."""

SETUP = """
import asyncio, atexit, contextvars, fcntl, io, locale, mmap, multiprocessing, os, queue, resource
import select, shutil, socket, subprocess, sys, tempfile, threading
folder = tempfile.mkdtemp()
atexit.register(shutil.rmtree, folder)
path, other, text = os.path.join(folder, "lines"), os.path.join(folder, "other"), "a line of text\\n" * n
data, lines, block = text.encode(), text.splitlines(True), bytearray(15 * n)
with open(path, "w") as file: file.write(text)
for index in range(n // 100): open(os.path.join(folder, str(index)), "w").close()
reader, raw_reader, sink, raw_sink = open(path), open(path, "rb"), open(os.devnull, "w"), open(os.devnull, "wb")
descriptor, (output, entry), (near, far) = os.open(path, os.O_RDONLY), os.pipe(), socket.socketpair()
mapped, characters, octets = mmap.mmap(descriptor, 0, access=mmap.ACCESS_COPY), io.StringIO(text), io.BytesIO(data)
poller, edge_poller = select.poll(), select.epoll()
poller.register(entry); edge_poller.register(entry)
lock, reentrant, local, simple = threading.Lock(), threading.RLock(), threading.local(), queue.SimpleQueue()
semaphore, variable = multiprocessing.get_context("fork").Lock(), contextvars.ContextVar("variable", default=0)
crowded, loop = contextvars.Context(), asyncio.new_event_loop()
atexit.register(loop.close)
for index in range(n): crowded.run(contextvars.ContextVar(str(index)).set, index)
async def pause(times):
    for _ in range(times): await asyncio.sleep(0)
async def spawn(count):
    await asyncio.gather(*(pause(1) for _ in range(count)))
def answer(line):
    saved, sys.stdin, sys.stdout = (sys.stdin, sys.stdout), io.StringIO(line), sink
    input("? ")
    sys.stdin, sys.stdout = saved
"""

SCALING = """
list(io.StringIO(text))
io.StringIO(text).read()
io.StringIO().writelines(lines)
out = io.StringIO(); [out.write(line) for line in lines]; out.getvalue()
list(io.BytesIO(data))
io.BytesIO(data).read()
io.BytesIO(data).getvalue()
io.BytesIO(data).readinto(block)
out = io.BytesIO(); [out.write(b"some bytes") for line in lines]; out.getvalue()
list(io.TextIOWrapper(io.BytesIO(data), "utf-8"))
reader.seek(0); reader.read()
reader.seek(0); reader.readlines()
raw_reader.seek(0); raw_reader.read()
raw_reader.seek(0); list(raw_reader)
raw_reader.seek(0); raw_reader.readinto(block)
raw_reader.seek(0); [raw_reader.read(15) for line in lines]
sink.write(text)
sink.writelines(lines)
raw_sink.write(data)
print(*range(n), file=sink)
print(*range(n), file=io.StringIO())
os.pread(descriptor, len(data), 0)
os.listdir(folder)
[item.is_file() for item in os.scandir(folder)]
os.urandom(n)
mapped[:]
mapped.find(b"absent", 0)
mapped.seek(0); [mapped.readline() for line in lines]
crowded.copy().run(variable.set, 1)
loop.run_until_complete(pause(n // 20))
loop.run_until_complete(spawn(n // 20))
"""

SINGLE = """
open(path).close()
open(path, "rb").close()
print("text", n, file=sink)
answer("yes\\n")
sink.flush()
raw_sink.write(b"some bytes")
reader.seek(0); reader.readline(); reader.tell()
characters.seek(0); characters.readline()
octets.seek(0); octets.read(4); octets.tell()
os.stat(path)
os.fstat(descriptor).st_size
os.path.exists(other)
os.path.join(folder, "a", "b")
os.path.normpath("/a/./b/../c")
os.path.splitext(path)
os.path.abspath("a")
os.fspath(path)
os.fsencode(path)
os.getcwd()
os.getpid()
os.environ.get("HOME")
os.close(os.open(path, os.O_RDONLY))
os.write(entry, b"x"); os.read(output, 1)
os.mkdir(other); os.rmdir(other)
subprocess.run(["true"])
fcntl.fcntl(descriptor, fcntl.F_GETFL)
resource.getrusage(resource.RUSAGE_SELF)
locale.localeconv()
locale.strxfrm("text")
select.select([], [entry], [], 0)
poller.poll(0)
edge_poller.poll(0)
near.sendall(b"x"); far.recv(1)
socket.inet_ntoa(socket.inet_aton("127.0.0.1"))
socket.htons(n)
with lock: pass
with reentrant: pass
with semaphore: pass
lock.acquire(); lock.release()
threading.Lock()
threading.get_ident()
local.size = n; local.size
thread = threading.Thread(target=int); thread.start(); thread.join()
simple.put(n); simple.get()
variable.get()
variable.reset(variable.set(1))
contextvars.copy_context().run(int)
future = loop.create_future(); future.set_result(n); future.result()
"""
