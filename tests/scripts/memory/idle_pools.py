"""A young collection finds the cycles in size classes that had been idle since an earlier one."""

import gc

gc.disable()
for generation in (0, 1, 2, 0):
    found = []
    for size in (1, 5, 40, 200):
        gc.collect(generation)
        gc.collect(0)
        inner = []
        inner.append((inner,) * size)
        del inner
        found.append(gc.collect(0))
    print(found, gc.collect(0))
