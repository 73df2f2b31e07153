import _multiprocessing
import _posixshmem
import mmap
import os

name = f"/pyvm-test-{os.getpid()}"
descriptor = _posixshmem.shm_open(name, os.O_CREAT | os.O_EXCL | os.O_RDWR, mode=0o600)
_posixshmem.shm_unlink(name)
os.ftruncate(descriptor, 8)
counter = memoryview(mmap.mmap(descriptor, 8)).cast("q")
lock = _multiprocessing.SemLock(1, 1, 1, name, True)

child = os.fork()
for _ in range(500):
    with lock:
        seen = counter[0]
        os.sched_yield() if seen % 100 == 0 else None
        counter[0] = seen + 1
if child == 0:
    os._exit(0)
print(os.waitpid(child, 0)[1], counter[0])
print(lock.acquire(), lock.acquire(False), lock.acquire(timeout=0.01), lock.release())

recursive = _multiprocessing.SemLock(0, 1, 1, name, True)
with recursive, recursive:
    print(recursive._count(), recursive._is_mine(), recursive._get_value())
for attempt in lock.release, recursive.release, lambda: _posixshmem.shm_unlink(name):
    try:
        attempt()
    except Exception as error:
        print(type(error).__name__)
