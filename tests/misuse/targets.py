"""Finds every native function, method, slot and descriptor, and the samples to call each on."""

import ast
import functools
import importlib.machinery
import os
import re
import sys
import types

import left_out
import samples
from hostile import attempt

HEAP_TYPE = 1 << 9
FIELDS = (types.GetSetDescriptorType, types.MemberDescriptorType)
METHODS = (types.MethodDescriptorType, types.WrapperDescriptorType)
FUNCTIONS = (types.BuiltinFunctionType, types.ClassMethodDescriptorType, staticmethod)

# The interpreter and the JIT have paths of their own for these.
STATEMENTS = """
return self[a]; self[a] = b; del self[a]; return self[a:b]; self[a:b] = c; return a in self
return self + a; return self * a; return self % a; return self | a; self += a; self |= a
return self < a; return self == a; return not self; return f'{self}{a!r:{b}}'; return self(*a, **b)
return [*self, *a]; return {*self, a}; return {**self, **a}; return {self: a, b: c}
x, y = self; x, *y, z = self; return [x for x, _ in zip(self, range(9))]; raise self from a
return self.a, self.field; self.a = a; del self.a; return self.count(a); class C(self, a, **b): pass
"""
BLOCKS = [
    "with self as x:\n  return x",
    "try:\n  raise self\n except* a:\n  raise b",
    "match self:\n  case [1, *x] | {1: 2, 'a': 3, **x} | a(x, 2) | a(real=x):\n   return x",
]


class Target:
    """`function` takes the receiver, if there are `receivers`, and then the arguments."""

    def __init__(self, name, function, receivers=(), parameters=None):
        self.name = name
        self.function = function
        self.receivers = receivers
        self.parameters = parameters
        self.examples = []


@functools.cache
def compiled(source):
    return compile(source, "<sweep>", "eval")


def evaluate(source, receiver=None):
    return eval(compiled(source), vars(samples), {"self": receiver})


@functools.cache
def constructor_call(source):
    """The class and the arguments of a sample that is written as a call of its class."""
    call = ast.parse(source, mode="eval").body
    if isinstance(call, ast.Call):
        parts = [ast.get_source_segment(source, part) for part in (call.func, *call.args)]
        if evaluate(parts[0]) is SAMPLE_TYPES[source]:
            return tuple(parts[1:])
    return None


def parameters_of(function):
    """The names in the signature, each with whether it is required; None if there is none."""
    signature = getattr(function, "__text_signature__", None)
    if not signature or "*args" in signature:
        return None
    found = re.findall(r"[(,] ?(\*?\w+)(=?)", re.sub(r"'[^']*'", "", signature))
    return [(name, not default) for name, default in found if not name.startswith("*")]


def native_modules():
    names = set(sys.builtin_module_names)
    suffixes = tuple(importlib.machinery.EXTENSION_SUFFIXES)
    for folder in filter(os.path.isdir, sys.path):
        names |= {name.split(".")[0] for name in os.listdir(folder) if name.endswith(suffixes)}
    return [__import__(name) for name in sorted(names - left_out.MODULES.keys())]


def native_types(base=object):
    yield base
    for derived in type.__subclasses__(base):
        if not derived.__flags__ & HEAP_TYPE:
            yield from native_types(derived)


def full_name(kind):
    module = type.__dict__["__module__"].__get__(kind)
    return f"{module}.{kind.__name__}".removeprefix("builtins.")


def members(kind, receivers):
    for name, member in vars(kind).items():
        if isinstance(member, FIELDS):
            yield Target(name, member.__get__, receivers, [])
            yield Target(f"{name}=", member.__set__, receivers, [("value", True)])
            yield Target(f"{name}-", member.__delete__, receivers, [])
        elif name == "__init__":
            yield Target(name, member, receivers, parameters_of(kind))
        elif name == "__new__":
            yield Target(name, kind, (), parameters_of(kind))
        elif isinstance(member, METHODS):
            yield Target(name, member, receivers, parameters_of(member))
        elif isinstance(member, FUNCTIONS):
            yield Target(name, getattr(kind, name), (), parameters_of(getattr(kind, name)))


def type_targets(kind):
    receivers = [source for source, each in SAMPLE_TYPES.items() if kind in each.__mro__]
    for target in members(kind, receivers or [f"UNSAMPLED[{full_name(kind)!r}]()"]):
        if target.name in ("__new__", "__init__"):
            target.examples = [source for source in receivers if SAMPLE_TYPES[source] is kind]
        yield target


def module_targets(module):
    for name, value in vars(module).items():
        if isinstance(value, types.BuiltinFunctionType):
            yield Target(name, value, (), parameters_of(value))


def statement_targets():
    for statement in re.split("; |\n", STATEMENTS.strip()) + BLOCKS:
        names = sorted(set(re.findall(r"(?<![.'])\b[abc]\b", statement)))
        scope = {}
        exec(f"def run(self, {', '.join(names)}):\n {statement}", scope)
        receivers = [source for source in SAMPLE_TYPES if source not in samples.ENDLESS]
        yield Target(repr(statement), scope["run"], receivers, [(name, True) for name in names])


def all_targets():
    """Maps the name of each module and type to its targets."""
    modules = native_modules()
    modules += [sys.monitoring]
    groups = [(module.__name__, module_targets(module)) for module in modules]
    for kind in native_types():
        samples.UNSAMPLED[full_name(kind)] = functools.partial(kind.__new__, kind)
        groups.append((full_name(kind), type_targets(kind)))
    groups.append(("statement", statement_targets()))
    owners = {}
    for owner, targets in groups:
        allowed = [
            each for each in targets if not left_out.is_left_out(owner, each.name.strip("=-"))
        ]
        owners.setdefault(owner, []).extend(allowed)
    return owners


def sample_types():
    """A sample cannot be made if its module was left out of the build."""
    found = {}
    for source in samples.FINITE + samples.ENDLESS:
        try:
            found[source] = type(evaluate(source))
        except (AttributeError, ImportError) as error:
            print(f"no sample: {source}: {error}")
    return found


samples.UNSAMPLED = {}
SAMPLE_TYPES = sample_types()
