"""A tool that switches lines off still hears of those that first run after the code is hot."""

import sys

monitoring = sys.monitoring
heard = []


class Quiet:
    def __enter__(self):
        return self

    def __exit__(self, *details):
        return True


def branches(n):
    total = n + 1 if n % 2 else n - 1
    if n == 100:
        pass
    elif n == 110:
        total = max(
            n,
            total,
        )
    if n > 120 and (
        n % 7 == 0 or n % 11 == 0
    ):
        return -1
    return total


def loops(n):
    for first, second in enumerate(range(n // 130)):
        n += first + second
    while n > 150:
        n -= 7
        if n == 160:
            break
    else:
        n += 1
    return [item for item in range(n // 140)
            if item]


def handlers(n):
    try:
        with Quiet():
            if n == 105:
                raise KeyError
        1 / (n - 115)
    except ZeroDivisionError:
        n = 0
    finally:
        n += 1
    return n


def generator(count):
    for n in range(count):
        if n == 170:
            yield from (
                1,
                2,
            )
        yield n


def long_loop(count):
    total = 0
    for n in range(count):
        try:
            total += n
            if n == 180:
                continue
        except ValueError:
            pass
        if n == 190:
            total = 0
    return total


def on_line(code, line):
    heard.append(f"{code.co_name}+{line - code.co_firstlineno}")
    return monitoring.DISABLE


def report(label):
    if heard:
        print(label, *heard)
    heard.clear()


monitoring.use_tool_id(1, "lines")
monitoring.register_callback(1, monitoring.events.LINE, on_line)
for function in (branches, loops, handlers, generator, long_loop):
    monitoring.set_local_events(1, function.__code__, monitoring.events.LINE)
for turn in range(2):
    items = generator(300)
    for n in range(300):
        branches(n), loops(n), handlers(n), next(items)
        report(n)
    print(long_loop(200))
    report("long")
    monitoring.restart_events()
