"""Runs random instructions on random operands. Any exception will do; a crash is a fault.

usage: pyvm mismatched.py FIRST_SEED COUNT     prints how many of the functions returned
"""

import dis
import random
import sys
import types
import warnings

from malformed import assemble


class Thing:
    def __init__(self, x=1):
        self.x = x

    def method(self, *others):
        return self.x

    def __getitem__(self, index):
        return (self.x, 2)[index]

    __enter__ = __exit__ = __add__ = __lt__ = __call__ = method


class Text(str):
    pass


def enclose(x=1):
    return lambda: x


def values():
    generator = (x for x in (1, 2))
    plain = None, True, 1, 2**62, 2**70, 1.5, 1e300, "x", Text("x"), b"x", (), ("x",), (1, 2)
    containers = [1, 2], {"x": 1}, {1}, range(3), iter([1, 2]), generator, ("x", None, len)
    callables = Thing, Thing(), Thing().method, enclose(), len, super, int, sum, KeyError
    errors = KeyError(1), StopIteration(2), ExceptionGroup("x", [KeyError()])
    parts = types.CellType(), (types.CellType(1),), enclose().__code__, generator.gi_code
    return plain + containers + callables + errors + parts


# Besides loads, these make what compiled code keeps unboxed or does not allocate.
OPERANDS = """LOAD_FAST 0|LOAD_FAST 1|LOAD_FAST 2|PUSH_NULL|LOAD_CONST 0|LOAD_CONST 1|LOAD_GLOBAL 6
|LOAD_FAST 0; LOAD_FAST 1; BUILD_TUPLE 2|BUILD_LIST|BUILD_MAP|LOAD_CONST 5; MAKE_FUNCTION
|LOAD_CONST 2; COPY 1; BINARY_OP 5|LOAD_CONST 3; COPY 1; BINARY_OP 5|LOAD_CONST 4; COPY 1; BINARY_OP 5
|LOAD_CONST 6; GET_ITER|LOAD_GLOBAL 3; CALL|LOAD_GLOBAL 3; CALL; LOAD_ATTR 4""".split("|")
NAMES = [
    name
    for name, number in dis.opmap.items()
    if number < dis.opmap["RESUME"] and number not in (*dis.hasjump, dis.EXTENDED_ARG)
]
ARGUMENT_LIMITS = {"BINARY_OP": 26, "COMPARE_OP": 192, "SET_FUNCTION_ATTRIBUTE": 9}


def random_instruction(generator):
    name = generator.choice(NAMES)
    number = dis.opmap[name]
    limit = ARGUMENT_LIMITS.get(
        name, 12 if "INTRINSIC" in name else 4 if number in dis.hasname else 3
    )
    argument = generator.randrange(limit) if number in dis.hasarg else None
    return f"{name} {argument or 0}", dis.stack_effect(number, argument)


def random_function(generator):
    parts, depth = [], 0
    for _ in range(generator.choice((1, 1, 2, 3))):
        count = generator.randrange(max(0, 3 - depth), 5)
        instruction, effect = random_instruction(generator)
        parts += [*generator.choices(OPERANDS, k=count), instruction]
        depth = max(0, depth + count + effect)
    kept = generator.randint(0, depth)
    parts += [f"BUILD_TUPLE {kept}", *["SWAP 2; POP_TOP"] * (depth - kept)]
    start, flags = generator.choice(("", "", "MAKE_CELL 0;", "MAKE_CELL 2;")), 3
    if generator.randrange(3) == 0:
        start, flags = start + "RETURN_GENERATOR; POP_TOP;", 0x23
        parts.append("COPY 1; YIELD_VALUE; RESUME 5; POP_TOP")
    first, second, known = generator.sample(values(), 3)
    constants = first, second, 3, 2.5, 2**40, enclose().__code__, (1, 2)
    function = assemble(
        f"{start} RESUME; {';'.join(parts)}; RETURN_VALUE",
        *constants,
        co_names=("x", "Thing", "method", "known"),
        co_stacksize=30,
        co_flags=flags,
    )
    builtins = {"__import__": lambda *arguments: Thing}
    function.__globals__.update(Thing=Thing, known=known)
    return types.FunctionType(function.__code__, function.__globals__ | {"__builtins__": builtins})


def returns(seed):
    generator = random.Random(seed)
    function, has_returned = random_function(generator), False
    # A caller of its own is compiled for this function alone.
    caller = eval("lambda a, b: function(a, b)", {"function": function})
    for run in range(9):
        if run in (0, 7, 8):
            arguments = generator.sample(values(), 2)
        try:
            result = (caller if run > 2 else function)(*arguments)
            repr(list(result) if function.__code__.co_flags & 0x20 else result)
            has_returned = True
        except Exception:
            pass
    return has_returned


warnings.simplefilter("ignore")
sys.unraisablehook = sys.displayhook = id
first, count = map(int, sys.argv[1:])
print(sum(map(returns, range(first, first + count))))
