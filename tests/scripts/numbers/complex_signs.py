# Where C leaves the sign of a result open, Python does not.
import cmath

inf, nan = float("inf"), float("nan")
finite, special = (-2.5, -0.0, 0.0, 2.5), (-inf, inf, nan)
points = [complex(a, b) for a in finite + special for b in special]
points += [complex(a, b) for a in special for b in finite]


def show(function, z):
    try:
        result = function(z)
    except ValueError:
        return "error"
    return f"{result:.3g}"


for name in "acos asin asinh atan atanh cos cosh exp sin sinh tan tanh".split():
    print(name, *(show(getattr(cmath, name), z) for z in points))
