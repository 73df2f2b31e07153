"""Sockets over loopback, and a queue between threads."""

import array
import os
import queue
import socket
import statistics
import threading

answers = queue.SimpleQueue()


def serve(listener):
    with listener.accept()[0] as connection:
        answers.put(len(connection.makefile("rb").read()))


with socket.create_server(("127.0.0.1", 0)) as listener:
    server = threading.Thread(target=serve, args=(listener,))
    server.start()
    with socket.create_connection(listener.getsockname(), timeout=30) as client:
        client.sendall(bytes(3_000_000))
    print(answers.get(), answers.empty())
    server.join()
try:
    answers.get(timeout=0.001)
except queue.Empty:
    print("empty")

left, right = socket.socketpair()
with left, right:
    reading, writing = os.pipe()
    left.sendmsg(
        [b"a", b"b"], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [writing]))]
    )
    data, (passed,), _, _ = socket.recv_fds(right, 10, 1)
    os.write(passed, b"through the pipe")
    print(data, os.read(reading, 99))
    for timeout in (0, 0.001):
        right.settimeout(timeout)
        try:
            right.recv(1)
        except OSError as error:
            print(type(error).__name__)
print(
    socket.inet_ntop(socket.AF_INET6, socket.inet_pton(socket.AF_INET6, "0:0::1")), socket.htons(1)
)
print([statistics.NormalDist().inv_cdf(share) for share in (1e-30, 0.01, 0.6)])
