# Exceptions that the interpreter makes by itself: which get a context, and which a traceback.
def finish(value):
    return value
    yield


for value in (None, 1, (1, 2)):
    try:
        raise KeyError
    except KeyError:
        try:
            next(finish(value))
        except StopIteration as stop:
            print(stop.args, repr(stop.__context__))

try:
    raise KeyError
except* KeyError as group:
    print(group.__traceback__.tb_lineno, group.exceptions[0].__traceback__.tb_lineno)
