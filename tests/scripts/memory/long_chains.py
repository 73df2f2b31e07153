# Neither freeing nor collecting may recurse along a chain.
import gc
import sys


class Link:
    def __init__(self, rest):
        self.rest = rest


class Counted(Link):
    deaths = 0

    def __del__(self):
        Counted.deaths += 1


def build_and_drop(wrap, length):
    chain = None
    for _ in range(length):
        chain = wrap(chain)
    gc.collect()
    del chain
    gc.collect()


wrappers = [Link, Counted, lambda x: [x], lambda x: (x, []), lambda x: {0: x}, lambda x: lambda: x]
for wrap in wrappers:
    build_and_drop(wrap, 100)
    before = sys.getallocatedblocks()
    build_and_drop(wrap, 50000)
    print(sys.getallocatedblocks() - before < 100)
print(Counted.deaths)
