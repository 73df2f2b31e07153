"""Round trips through marshal, and damaged data."""

import marshal

values = [None, True, ..., StopIteration, 0, -(2**31), 2**62, -(10**40), 1.5, -0.0, 2j]
values += ["", "name", "\xe9\u20ac\ud800", b"\0", (), (1, (2,)), [1, []], {1: "a"}, {1}, frozenset({2})]
for version in range(marshal.version + 1):
    print(version, ascii(marshal.loads(marshal.dumps(values, version))) == ascii(values))

shared = []
shared.append(shared)
copy = marshal.loads(marshal.dumps((shared, shared)))
print(copy[0] is copy[1] is copy[0][0])

SOURCE = '''
def first():
    "The same text."
    return ("a", 1.5), lambda: ("a", 1.5)
class Second:
    "The same text."
    def method(self): return "The same text.", 10**30, "a" in {"a", "b"}
'''
code = compile(SOURCE, "module.py", "exec")
data = marshal.dumps(code)
scope = {}
exec(marshal.loads(data), scope)
print(scope["Second"]().method(), scope["first"]()[1](), scope["first"].__doc__)
print(marshal.loads(data) == code)

outcomes = set()
for length in range(len(data)):
    try:
        marshal.loads(data[:length])
    except EOFError:
        outcomes.add("short")
    else:
        outcomes.add("loaded")
print(outcomes)

for damaged in (b"?", b"r\x05\0\0\0", b"(\xff\xff\xff\xff", b")\x01" * 5000 + b"N"):
    try:
        marshal.loads(damaged)
    except ValueError as refusal:
        print(refusal)
for attempt in (lambda: marshal.dumps(object()), lambda: marshal.loads(data, allow_code=False)):
    try:
        attempt()
    except ValueError as refusal:
        print(refusal)
