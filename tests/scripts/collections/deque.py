"""deque, against a list as the model."""


from _collections import deque


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(f"{type(error).__name__}: {error}")


class Dice:
    def __init__(self, seed):
        self.state = seed

    def roll(self, limit):
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (self.state >> 33) % limit


dice, queue, model = Dice(7), deque(), []
for turn in range(4000):
    action, index = dice.roll(9), dice.roll(len(model) + 1)
    if action < 2:
        queue.append(turn)
        model.append(turn)
    elif action == 2:
        queue.appendleft(turn)
        model.insert(0, turn)
    elif action == 3:
        queue.insert(index, turn)
        model.insert(index, turn)
    elif action == 4:
        queue.rotate(-index)
        model = model[index:] + model[:index]
    elif action == 5 and index < len(model):
        del queue[index], model[index]
    elif action == 6 and model:
        assert queue.popleft() == model.pop(0)
    elif action == 7 and model:
        assert queue.pop() == model.pop()
print(list(queue) == model, list(reversed(queue)) == model[::-1], len(queue))

recent = deque("abc", maxlen=4)
recent.extend("de")
recent.extendleft("x")
print(recent, recent * 2, deque("ab", 5) * 3, recent + deque("z"), recent.index("c"), recent[-1])
print(deque([1]) < deque([2]), deque([1]) == [1], "b" in recent, recent.count("b"))
attempt(deque().pop)
attempt(recent.insert, 0, "full")
attempt(recent.remove, "q")
attempt(deque, [], -1)
attempt(lambda: [recent.append(item) for item in recent])
