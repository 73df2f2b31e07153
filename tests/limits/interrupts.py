"""Long integer operations give way to signals, and finish if the handler lets them."""

import math
import signal

signal.signal(signal.SIGALRM, signal.default_int_handler)
wide = (1 << 40_000_000) // 3
half = wide >> 20_000_000
for work in [
    lambda: 7**10**8,
    lambda: pow(3, wide, (1 << 3000) - 1),
    lambda: wide * (wide + 1),
    lambda: wide // (half + 2),
    lambda: math.factorial(10**7),
    lambda: math.perm(10**7, 5 * 10**6),
    lambda: math.gcd(wide + 2, half**2 + 5),
    lambda: math.isqrt(wide),
]:
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.02)
        work()
        raise AssertionError(f"line {work.__code__.co_firstlineno} was not interrupted")
    except KeyboardInterrupt:
        pass

ticks = []
signal.signal(signal.SIGALRM, lambda number, frame: ticks.append(3**20_000))
signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
power = 7**3_000_000
signal.setitimer(signal.ITIMER_REAL, 0)
assert ticks and power % 1_000_003 == pow(7, 3_000_000, 1_000_003)
