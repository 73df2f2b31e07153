"""hashlib and hmac, over lengths on both sides of every block's end."""

import hashlib
import hmac
import random

data = bytes(range(256)) * 10


def digest(state):
    return state.digest(20) if state.name.startswith("shake") else state.digest()


for name in sorted(hashlib.algorithms_guaranteed):
    total = hashlib.new(name)
    for length in [0, 1, 63, 64, 65, 127, 128, 129, 256, 2500]:
        halves = hashlib.new(name, data[: length // 2]).copy()
        halves.update(data[length // 2 : length])
        assert digest(halves) == digest(getattr(hashlib, name)(data[:length]))
        total.update(digest(halves))
    print(total.name, total.digest_size, total.block_size, digest(total)[:12].hex())

tree = dict(fanout=2, depth=3, leaf_size=4096, node_offset=5, node_depth=1, inner_size=20)
for blake2 in hashlib.blake2b, hashlib.blake2s:
    print(blake2(key=b"key", digest_size=12).hexdigest(), blake2.MAX_KEY_SIZE)
    print(blake2(data, salt=b"salt", person=b"me", last_node=True, **tree).hexdigest()[:24])
    for wrong in [{"key": data}, {"digest_size": 0}, {"node_offset": 1 << 64}, {"data": "text"}]:
        try:
            blake2(**wrong)
        except (ValueError, OverflowError, TypeError) as error:
            print(type(error).__name__)

for key in b"", b"key", data:
    print(hmac.new(key, data, "sha1").hexdigest(), hmac.digest(key, data, hashlib.md5).hex())
print(hashlib.pbkdf2_hmac("sha256", b"word", b"salt", 10, 12).hex())
print(hashlib.scrypt(b"word", salt=b"salt", n=16, r=1, p=1, dklen=12).hex())
print(random.Random("a seed that is hashed").random())
