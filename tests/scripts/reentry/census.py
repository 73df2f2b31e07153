# The gc module shows nothing that is unfinished, or private to native code.
import gc
import sys
from _functools import _lru_cache_wrapper
from itertools import cycle

marker = object()


def peeking():
    yield marker
    print([type(found).__name__ for found in gc.get_referrers(marker) if found is not globals()])
    for found in gc.get_objects():
        if type(found) is tuple:
            list(found)


print(len(tuple(peeking())))


class Peeker:
    def __iter__(self):
        return peeking() if list(peeking()) else None


print(len(next(zip([marker], Peeker(), [2]))))

ring = cycle([marker])
next(ring)
print(marker in gc.get_referents(ring), ring in gc.get_referrers(marker))
print([found for found in gc.get_referents(ring) if type(found) is list])

cached = _lru_cache_wrapper(lambda key: marker, 1, False, tuple)
cached(1)
print([found for found in gc.get_referents(cached) if type(found) is dict])


# What the program itself holds is all there.
def local_containers():
    outer = [{"key": [marker]}]
    return [any(found is each for found in gc.get_objects()) for each in (outer, outer[0])]


print(local_containers())


def displaced():
    def key(item):
        sys._getframe(1).f_locals["items"] = None
        for found in gc.get_referents(sys._getframe(1)):
            if type(found) is list:
                found.clear()
        return -item

    items = [1, 2, 3]
    return min(items, key=key)


print(displaced())
