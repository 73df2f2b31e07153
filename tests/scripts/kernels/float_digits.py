# Property: floats of every size read back from their repr, and are formatted, rounded, divided and
# hashed as CPython does, which the recorded digests stand for.
import math

state = 1


def bits(count):
    global state
    state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
    return state >> (64 - count)


def digest(texts):
    return int.from_bytes(" ".join(texts).encode()) % (2**61 - 1)


samples = [math.ldexp(bits(53), bits(11) - 1130) for _ in range(300)]
samples += [bits(40) / 10 ** bits(4) for _ in range(300)]
samples += [math.ldexp(1, exponent) for exponent in range(-1074, 1024, 17)]
samples += [float(f"{lead}e{power}") for lead in (1, 5, 25, 9999) for power in range(-20, 25, 3)]

print(all(float(repr(x)) == x == float(f"{x:.30e}") for x in samples))
print(digest(map(repr, samples)), digest(str(hash(-x)) for x in samples))
for spec in (".0f", ".2f", ".19f", ".25f", ".0e", ".16e", ".3g", "#.17g", ".4"):
    print(spec, digest(format(x, spec) for x in samples))
for places in (-3, 0, 2, 12):
    print(places, digest(repr(round(x, places)) for x in samples))
print(digest(repr((bits(60) << bits(9)) / (bits(62) + 1 << bits(10))) for _ in range(300)))
print(float("9007199254740993"), float("9007199254740993." + "0" * 900 + "1"), float("2.47e-324"))
