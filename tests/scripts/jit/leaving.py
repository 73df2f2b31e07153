# Each loop runs long enough to be compiled, and then meets something that makes it leave.
import sys

ROUNDS = 30000
LATE = ROUNDS - 5


class Point:
    def __init__(self, x, y):
        self.x = x
        self.y = y

    def __add__(self, other):
        return Point(self.x + other.x, self.y + other.y)


def inverse(point):
    return 1 / point.x


def traceback_through_inlined_frames():
    try:
        for index in range(ROUNDS):
            inverse(Point(index - LATE, 0.5) + Point(0, 1))
    except ZeroDivisionError as error:
        inner = error.__traceback__.tb_next.tb_frame
        print(index, inner.f_code.co_name, vars(inner.f_locals["point"]))


def write_caller(index):
    if index == LATE:
        sys._getframe(1).f_locals["step"] = 1000


def write_through_f_locals():
    total, step = 0, 1
    for index in range(ROUNDS):
        write_caller(index)
        total += step
    print(total)


class Noisy:
    freed = 0

    def __del__(self):
        Noisy.freed += 1


def finalizers_run_on_time():
    late = 0
    for index in range(ROUNDS):
        item = Noisy() if index >= LATE else Point(1, 2)
        del item
        late += Noisy.freed
    print(late)


def tracing_starts_mid_loop():
    lines = []

    def trace(frame, event, argument):
        lines.append(frame.f_lineno - frame.f_code.co_firstlineno)
        return trace

    for index in range(ROUNDS):
        if index == ROUNDS - 2:
            sys._getframe().f_trace = trace
            sys.settrace(trace)
    sys.settrace(None)
    print(lines)


def ints_outgrow_words():
    value, state = 1, 88172645463325252
    for index in range(ROUNDS):
        state = (state * 6364136223846793005 + 1442695040888963407) & 0xFFFFFFFFFFFFFFFF
        value = value * 1000003 if index >= LATE else value + index
    print(value, state)


def method_is_replaced():
    total = Point(0, 0)
    for index in range(ROUNDS):
        if index == LATE:
            Point.__add__ = lambda self, other: Point(self.x - 1, self.y)
        total = total + Point(1, 0.5)
    print(total.x, total.y)


traceback_through_inlined_frames()
write_through_f_locals()
finalizers_run_on_time()
tracing_starts_mid_loop()
ints_outgrow_words()
method_is_replaced()
