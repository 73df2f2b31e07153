"""__context__ and __cause__, which never gain a cycle by raising."""

import sys


def chain(error):
    links = []
    while error is not None:
        links.append((error.args, error.__suppress_context__))
        error = error.__cause__ or error.__context__
    return links


try:
    try:
        {}["key"]
    except KeyError:
        int("x")
except ValueError as error:
    print(chain(error), sys.exception() is error)
print(sys.exc_info())

try:
    try:
        raise KeyError(1)
    except KeyError as first:
        raise ValueError(2) from first
except ValueError as error:
    print(chain(error))

first, second = KeyError(1), ValueError(2)
try:
    try:
        try:
            raise first
        except KeyError:
            raise second
    except ValueError:
        raise first
except KeyError as error:
    print(chain(error), second.__context__)

first.__context__, second.__context__ = second, first
try:
    try:
        raise first
    except KeyError:
        raise TypeError(3)
except TypeError as error:
    print(error.__context__ is first)
