"""Futures and tasks, and the context variables that they carry."""

import asyncio
import contextvars


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


label = contextvars.ContextVar("label", default="none")


async def work(name, turns):
    label.set(name)
    for _ in range(turns):
        await asyncio.sleep(0)
    return label.get()


async def stubborn(gate):
    try:
        await gate
    except asyncio.CancelledError as error:
        return error.args, asyncio.current_task().uncancel()


async def main():
    loop = asyncio.get_running_loop()
    print(await asyncio.gather(work("a", 2), work("b", 1)), label.get())

    gate = loop.create_future()
    attempt(gate.result)
    task = asyncio.create_task(stubborn(gate), name="stubborn")
    await asyncio.sleep(0)
    print(sorted(each.get_name() for each in asyncio.all_tasks()), task.cancel("stop"))
    print(await task, gate.cancelled())

    future = loop.create_future()
    for callback in (print, lambda done: print("done", repr(done.exception())), print):
        future.add_done_callback(callback)
    print(future.remove_done_callback(print))
    future.set_exception(KeyError("lost"))
    attempt(lambda: future.set_result(1))
    await asyncio.sleep(0)

    loop.set_task_factory(asyncio.eager_task_factory)
    print(asyncio.create_task(work("eager", 0)).result())


asyncio.run(main())
token = label.set("outer")
copy = contextvars.copy_context()
label.reset(token)
print(label.get(), copy[label], copy.run(label.get), len(copy))
attempt(lambda: label.reset(1))
