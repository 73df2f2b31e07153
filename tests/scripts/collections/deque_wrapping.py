# Rotating and reversing a deque whose ring wraps at every place, and is full or nearly so.
from _collections import deque

checked = 0
for length in (2, 3, 7, 8, 15, 16, 17, 31):
    queue, model = deque(range(length)), list(range(length))
    for step in range(-2 * length, 2 * length):
        queue.rotate(step)
        model = model[-step % length:] + model[:-step % length]
        assert list(queue) == model, (length, step)
        queue.append(queue.popleft())
        queue.reverse()
        model = (model[1:] + model[:1])[::-1]
        assert list(queue) == model, (length, step)
        checked += 1
print(checked)
