import gc
from _weakref import ref


class Node:
    def __init__(self, name):
        self.name = name
        self.link = self


class Finalized(Node):
    def __del__(self):
        print("finalizing", self.name, "whole:", self.link is self)
        if self.name == "returner":
            saved.append(self)


saved = []
gc.disable()
gc.collect()

watch = ref(Finalized("plain"), lambda dead: print("callback", dead()))
print(watch().name, gc.collect())

Finalized("returner")
print(gc.collect(), gc.is_finalized(saved[0]), saved[0].link.name)
saved.clear()
print(gc.collect())

# A callback does not run if its own reference is garbage too.
node = Node("quiet")
node.watch = ref(node, print)
del node
gc.collect()

# Nor can a callback come by garbage in some other way.
class Gone(Node):
    pass


watch = ref(Gone, lambda dead: print(Node.__subclasses__(), Finalized in gc.get_objects()))
del Gone
gc.collect()

# A young collection leaves older garbage, and keeps what an old object holds.
holder, old = [], Node("old")
gc.collect()
holder.append(Node("young"))
old = ref(old)
gc.collect(0)
print(old().name, holder[0].name)
gc.collect()
print(old())

# Objects of every size: pooled, medium and oversized.
for length in (1, 100, 10000):
    items = []
    items.append((items,) * length)
    del items
    print(gc.collect())

atoms = tuple([1, "a", 2.5])
gc.collect()
print(gc.is_tracked(atoms), gc.is_tracked((holder, len(holder))))

frozen = ref(Node("frozen"))
gc.freeze()
gc.collect()
print(frozen().name)
gc.unfreeze()
gc.collect()
print(frozen())

gc.enable()
first = ref(Node("automatic"))
for _ in range(20000):
    Node("filler")
print(first())
