import cmath
import math


def show(function, *arguments):
    try:
        print(function.__name__, function(*arguments))
    except (ArithmeticError, TypeError, ValueError) as error:
        print(function.__name__, type(error).__name__, error)


show(math.sqrt, -1)
show(math.exp, 1000)
show(math.log, 0)
show(math.log, 10**500, 10)
show(math.log2, 2**5000)
show(math.pow, 0, -1)
show(math.gamma, 11)
show(math.floor, -1e30)
show(math.fsum, [1e100, 1.0, -1e100, 1e-100, 1e50, -1.0, -1e50])
show(math.fsum, [1e16, 1.0, 1e-16])
show(math.fsum, [math.inf, -math.inf])
show(math.sumprod, [0.1] * 10, [1] * 10)
show(math.sumprod, [2**70, 3], [2, 4])
show(math.sumprod, [1], [])
show(math.hypot, 3e300, 4e300)
show(math.dist, (1, 2, 3), [4.5, 6, 8])
show(math.comb, 100, 50)
show(math.perm, 2**65, 2)
show(math.factorial, 25)
show(math.isqrt, 10**41)
show(math.nextafter, 0.0, -1)
show(math.ldexp, 1, 10**30)
show(cmath.sqrt, -4)
show(cmath.log, 0)
show(cmath.exp, 1000)
show(cmath.polar, 1j)
print(math.isclose(1, 1 + 1e-10), math.isclose(math.inf, 1e308), math.prod([2, 0.5, 3]))
