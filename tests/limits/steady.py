"""Repeats one kind of work, and fails if resident memory keeps growing in the second half.

Usage: steady.py KIND COUNT. The servers listen on loopback, and their clients are in this process.
"""

import asyncio
import http.client
import http.server
import json
import os
import re
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

from resident import resident

CLIENTS = 4
REQUESTS_PER_CONNECTION = 50
# Rare paths become hot late, so machine code goes on being added for a long time.
ALLOWED_GROWTH = 512 << 10 if os.environ.get("PYVM_JIT") == "off" else 4 << 20


def reply_to(path):
    return json.dumps({path: [len(path)] * 8}).encode()


async def answer(reader, writer):
    try:
        while True:
            body = reply_to((await reader.readuntil(b"\r\n\r\n")).split()[1].decode())
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))
            await writer.drain()
    except asyncio.IncompleteReadError:
        writer.close()


async def ask(port, numbers):
    for batch in batches(numbers):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number in batch:
            writer.write(b"GET /%d HTTP/1.1\r\n\r\n" % number)
            async with asyncio.timeout(60):
                size = int((await reader.readuntil(b"\r\n\r\n")).split()[-1])
                assert await reader.readexactly(size) == reply_to(f"/{number}")
        writer.close()
        await writer.wait_closed()


def batches(numbers):
    step = REQUESTS_PER_CONNECTION
    return (numbers[start : start + step] for start in range(0, len(numbers), step))


async def asyncio_server(rounds):
    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        for numbers in rounds:
            await asyncio.gather(*(ask(port, numbers[each::CLIENTS]) for each in range(CLIENTS)))


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_GET(self):
        body = reply_to(self.path)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Server(http.server.ThreadingHTTPServer):
    def server_bind(self):
        """Without the look-up of the host's name."""
        self.socket.bind(self.server_address)


def threaded_server(rounds):
    def ask_for(numbers):
        connection = http.client.HTTPConnection(*server.socket.getsockname())
        for number in numbers:
            connection.request("GET", f"/{number}")
            assert connection.getresponse().read() == reply_to(f"/{number}")
        connection.close()

    with Server(("127.0.0.1", 0), Handler) as server, ThreadPoolExecutor(CLIENTS) as clients:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for numbers in rounds:
            list(clients.map(ask_for, batches(numbers)))
        server.shutdown()


class Base:
    def describe(self):
        return type(self).__name__


def new_class(number):
    instance = type(f"Class{number}", (Base,), {f"field{number}": number})()
    setattr(instance, f"other{number}", weakref.ref(instance))
    assert instance.describe() == f"Class{number}"


def new_code(number):
    names = {}
    exec(f"def f{number}(x): return [x + {number} for _ in 'ab']\ny = f{number}(1)", names)
    assert names["y"] == [number + 1] * 2


def new_thread(number, local=threading.local()):
    thread = threading.Thread(target=setattr, args=(local, "value", [number]))
    thread.start()
    thread.join()


def new_name(number):
    instance = Base()
    setattr(instance, sys.intern(f"name{number}"), number)
    assert not hasattr(Base, f"name{number}") and getattr(instance, f"name{number}") == number


def new_pattern(number):
    assert re.fullmatch(f"(a|b)+{number}", f"ab{number}")


HOT_CODE = """
class Point:
    def __init__(self, x): self.x = x
def total(count):
    result = 0
    for index in range(count):
        result += Point(index).x + len(name{0})
    return result
name{0} = ""
"""


def new_machine_code(number):
    names = {}
    exec(HOT_CODE.format(number), names)
    assert names["total"](10_000) == sum(range(10_000))


def repeating(step):
    def run(rounds):
        for numbers in rounds:
            for number in numbers:
                step(number)

    return run


KINDS = {
    "asyncio-server": lambda rounds: asyncio.run(asyncio_server(rounds)),
    "threaded-server": threaded_server,
    "classes": repeating(new_class),
    "code": repeating(new_code),
    "threads": repeating(new_thread),
    "names": repeating(new_name),
    "patterns": repeating(new_pattern),
    "machine-code": repeating(new_machine_code),
}


def measured_rounds(count, sizes):
    for tenth in range(10):
        yield range(count * tenth // 10, count * (tenth + 1) // 10)
        sizes.append(resident())


kind, count, sizes = sys.argv[1], int(sys.argv[2]), []
KINDS[kind](measured_rounds(count, sizes))
print(f"{kind}, {count} times, MB:", *(f"{size / 2**20:.1f}" for size in sizes))
assert sizes[-1] - max(sizes[:5]) < ALLOWED_GROWTH
