"""sys.monitoring: global and local events, and switching a place off."""

import sys

monitoring, E = sys.monitoring, sys.monitoring.events
heard = []


def listen(name, reply=None):
    def callback(code, place, *details):
        if code is subject.__code__:
            place -= code.co_firstlineno if name == "LINE" else 0
            heard.append(name if name == "RAISE" else f"{name}@{place}")
        return reply

    monitoring.register_callback(3, getattr(E, name), callback)


def subject(items):
    for item in items:
        try:
            abs(item)
        except TypeError:
            pass


def run(label):
    subject([1, None])
    print(label, *heard)
    heard.clear()


monitoring.use_tool_id(3, "test")
names = "PY_START PY_RETURN CALL C_RETURN C_RAISE JUMP BRANCH RAISE EXCEPTION_HANDLED".split()
for name in names:
    listen(name)
monitoring.set_events(3, sum(getattr(E, name) for name in names))
run("everywhere")
monitoring.set_events(3, 0)
run("off")

listen("LINE", monitoring.DISABLE)
monitoring.set_local_events(3, subject.__code__, E.LINE)
run("each line once")
run("disabled")
monitoring.restart_events()
run("restarted")

for call in (lambda: monitoring.use_tool_id(3, "other"), lambda: monitoring.set_events(4, E.LINE)):
    try:
        call()
    except ValueError as error:
        print(error)
