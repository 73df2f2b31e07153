"""The native JSON scanner and encoder, on random documents and on damaged ones."""

import binascii
import json
import random

random.seed(5)


def text():
    return "".join(random.choices('ab "\\/\n\x00\x7fé€😀\ud800', k=random.choice((0, 1, 3, 20))))


def document(depth):
    kind = random.randrange(8 if depth else 6)
    if kind == 6:
        return [document(depth - 1) for _ in range(random.randrange(4))]
    if kind == 7:
        return {text(): document(depth - 1) for _ in range(random.randrange(7))}
    number = random.getrandbits(random.choice((3, 61, 64, 90))) - 4
    return [None, True, number, number / 1e7, float("-inf"), text()][kind]


def outcome(source):
    try:
        return json.loads(source, strict=len(source) % 2)
    except json.JSONDecodeError as error:
        return error.msg, error.pos


log = []
for turn in range(1500):
    value = document(3)
    source = json.dumps(
        value, ensure_ascii=turn % 2, indent=(None, 0, 2)[turn % 3], sort_keys=turn % 5 == 0
    )
    assert json.loads(source) == value
    cut = random.randrange(len(source))
    damage = random.choice(["", *',:"\\[]{}-0.eu \t'])
    log += source, outcome(source[:cut]), outcome(source[:cut] + damage + source[cut + 1 :])
print(binascii.crc32(ascii(log).encode()))

print(json.dumps({1: 2.5, None: (True,), 1.5: {1}}, default=sorted))
print(json.loads('{"a": [1.5, NaN], "a": 2}', object_pairs_hook=list, parse_float=str))
loop = nested = []
for _ in range(40):
    nested = [nested]
loop.append(nested)
for value in (loop, {(1,): 1}, float("nan"), object):
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError) as error:
        print(error)
try:
    json.loads("[" * 100_000)
except RecursionError:
    print("too deep")
