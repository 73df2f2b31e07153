"""Threads, locks, thread-local data and signal handlers."""

import _signal
import _thread

lock = _thread.allocate_lock()
local = _thread._local()
local.name = "main"
counts = []


def work():
    with lock:
        counts.append(hasattr(local, "name"))
    local.name = "worker"


for handle in [_thread.start_joinable_thread(work) for _ in range(4)]:
    handle.join()
print(counts, local.name, handle.is_done())

print(lock.acquire(), lock.acquire(False), lock.acquire(timeout=0.01), lock.locked())
recursive = _thread.RLock()
with recursive, recursive:
    print(recursive._recursion_count())

flags = []
handle = _thread.start_joinable_thread(lambda: flags.append(True))
while not flags:  # Never blocks, so the other thread runs only if the lock is passed on.
    pass
handle.join()

_signal.signal(_signal.SIGUSR1, lambda number, frame: print("handled", frame.f_code.co_name))
_signal.raise_signal(_signal.SIGUSR1)
_signal.signal(_signal.SIGALRM, _signal.default_int_handler)
try:
    _signal.setitimer(_signal.ITIMER_REAL, 0.01)
    lock.acquire()
except KeyboardInterrupt:
    print("interrupted")
