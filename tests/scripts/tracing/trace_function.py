"""sys.settrace and sys.setprofile: events, starting in the middle of a frame, and jumps."""

import sys

events = []


def record(frame, event, detail):
    line = frame.f_lineno - frame.f_code.co_firstlineno
    if event == "exception":
        detail = detail[0].__name__
    events.append(f"{frame.f_code.co_name}:{line} {event} {getattr(detail, '__name__', detail)}")
    return record


def show(function, setter=sys.settrace, listener=record):
    setter(listener)
    try:
        function()
    finally:
        setter(None)
    print(*events, sep="\n", end="\n\n")
    events.clear()


def numbers():
    try:
        yield 1
        yield from [2]
    finally:
        pass


def loops():
    for number in numbers():
        if number == 1:
            continue
    try:
        len(None)
    except TypeError:
        return "handled"


show(loops)
show(loops, sys.setprofile)


def start():
    sys._getframe(1).f_trace = record
    sys.settrace(record)
    return 1


def starts_late(first=10):
    suspended = numbers()
    next(suspended)
    values = [first, str(first), start(), first]
    values.append(next(suspended))
    return values


starts_late()
show(lambda: None)


def skip_assignment(frame, event, detail):
    if event == "line" and frame.f_lineno == frame.f_code.co_firstlineno + 3:
        for target in (frame.f_lineno + 3, frame.f_lineno + 1):
            try:
                frame.f_lineno = target
            except ValueError as error:
                print(error)
    return skip_assignment


def jumps():
    value = item = "kept"
    for item in "a":
        value = "replaced"
    print(value, item)
    for item in "":
        pass


show(jumps, listener=skip_assignment)


def failing(frame, event, detail):
    raise KeyError(event)


try:
    show(loops, listener=failing)
except KeyError as error:
    print(error, sys.gettrace())
