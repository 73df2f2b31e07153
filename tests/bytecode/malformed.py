"""Bytecode that no compiler writes. Each case must end in the stated way, and never in a crash."""

import dis
import marshal
import sys
import types

CASES = []
case = CASES.append


def assemble(listing, *constants, lines=(), **fields):
    """A function of `a` and `b` from instructions such as "LOAD_FAST 0; RETURN_VALUE"."""
    bytecode = bytearray()
    for instruction in listing.split(";"):
        name, _, argument = instruction.strip().partition(" ")
        argument = int(argument or 0)
        if argument > 255:
            bytecode += bytes([dis.EXTENDED_ARG, argument >> 8])
        bytecode += bytes([dis.opmap[name], argument & 255])
        bytecode += bytes(2 * dis._inline_cache_entries.get(name, 0))
    if lines:  # one for each word, and never going back
        steps = [later - earlier for earlier, later in zip((1, *lines), lines)]
        fields["co_linetable"] = b"".join(bytes([0xE8, 2 * step]) for step in steps)
    usual = {
        "co_stacksize": 8,
        "co_firstlineno": 1,
        "co_varnames": ("a", "b", "c"),
        "co_nlocals": 3,
    }
    code = (lambda a, b: 0).__code__.replace(
        co_code=bytes(bytecode), co_consts=constants, **usual | fields
    )
    return types.FunctionType(code, {}, argdefs=(None, None))


def outcome(function, *arguments):
    try:
        return repr(function(*arguments))
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def expect(wanted, function, *arguments):
    """Runs it often enough for the eager JIT to compile it."""
    for _ in range(5):
        found = outcome(function, *arguments)
        assert wanted in found, (wanted, found)


@case
def refusals():
    for listing, problem in {
        "POP_TOP": "finds too few values",
        "RESUME": "runs past its end",
        "CACHE": "unknown opcode",
        "LOAD_FAST 3; RETURN_VALUE": "argument out of range",
        "RETURN_CONST 1": "argument out of range",
        "JUMP_FORWARD 9": "does not lead to an instruction",
        "PUSH_NULL; JUMP_BACKWARD 3": "different stacks",
        "PUSH_NULL;" * 9 + "RETURN_VALUE": "outgrows co_stacksize",
        "PUSH_NULL; RETURN_CONST": "values left",
        "PUSH_NULL; FOR_ITER; RETURN_VALUE": "does not lead to END_FOR",
        "PUSH_NULL; COPY 0; RETURN_VALUE": "names no slot",
        "PUSH_NULL; PUSH_NULL; LOAD_FAST; CALL_KW; RETURN_VALUE": "constant tuple of names",
    }.items():
        expect(problem, assemble(listing, None))


@case
def operands_of_the_wrong_kind():
    for instruction, wanted in {
        "LIST_APPEND 1": "a list",
        "LIST_EXTEND 1": "a list",
        "SET_ADD 1": "a set",
        "MAP_ADD 1": "a dict",
        "DICT_UPDATE 1": "a dict",
        "CALL_FUNCTION_EX 1": "a dict",
        "BUILD_CONST_KEY_MAP 1": "its keys",
        "MATCH_CLASS": "its keywords",
        "MAKE_FUNCTION": "code",
        "SET_FUNCTION_ATTRIBUTE 8": "a function",
        "PUSH_EXC_INFO": "an exception",
        "WITH_EXCEPT_START": "an exception",
        "LOAD_DEREF": "a cell",
        "STORE_DEREF": "a cell",
        "COPY_FREE_VARS 1": "a closure",
    }.items():
        for load in ("LOAD_FAST;", "PUSH_NULL;"):
            function = assemble(f"RESUME; {load * 4} {instruction}; RAISE_VARARGS")
            expect(f"SystemError: malformed bytecode: expected {wanted}", function, 1)


@case
def yield_outside_a_generator():
    rest = "LOAD_FAST; YIELD_VALUE; RETURN_VALUE"
    function = assemble(f"RESUME; {rest}")
    expect("yields outside a generator", lambda: function())
    start = f"RETURN_GENERATOR; POP_TOP; {rest}"
    for function in (
        assemble(start),
        assemble(f"RESUME; {start}", co_flags=0x23),
        assemble(f"LOAD_FAST; POP_JUMP_IF_TRUE 2; {start}", co_flags=0x23),
        assemble(start, co_flags=0x23, co_exceptiontable=b"\x80\1\1\0"),
    ):
        expect("not at the start of a generator", function)


@case
def null_that_is_yielded():
    inner = assemble(
        "RETURN_GENERATOR; POP_TOP; RESUME; PUSH_NULL; YIELD_VALUE; POP_TOP; JUMP_BACKWARD 5",
        co_flags=0x23,
    )
    outer = assemble("RESUME; LOAD_FAST; LOAD_CONST; SEND; END_SEND; RETURN_VALUE", None)
    generator = inner()
    for _ in range(5):
        assert outcome(outer, generator) in ("nan", "None")


@case
def jump_to_the_first_instruction():
    function = assemble(
        """RESUME; LOAD_FAST 0; POP_JUMP_IF_TRUE 2; LOAD_FAST_CHECK 2; RETURN_VALUE; LOAD_FAST 1;
        STORE_FAST 2; LOAD_CONST; STORE_FAST 0; JUMP_BACKWARD 12""",
        False,
    )
    for _ in range(3):
        expect("UnboundLocalError", function, False)
        expect("[7]", function, True, [7])


@case
def repeated_keywords():
    listing = (
        "LOAD_FAST; PUSH_NULL; LOAD_FAST 1; COPY 1; COPY 1; LOAD_CONST; CALL_KW 3; RETURN_VALUE"
    )
    function = assemble(listing, ("key", "key"))
    for callee in (sorted, lambda items, key: 0):
        expect("TypeError", function, callee, [])
    expect("'key': []", function, dict, [])


@case
def debugger_jumps_to_a_call_without_its_keywords():
    function = assemble(
        """RESUME; LOAD_FAST 0; PUSH_NULL; LOAD_FAST 1; LOAD_FAST 1; POP_TOP; LOAD_CONST; CALL_KW 1;
        RETURN_VALUE""",
        ("x",),
        lines=(1, 1, 1, 1, 1, 2, 2, 3, 3, 3, 3, 3),
    )

    def trace(frame, event, argument):
        if event == "line" and frame.f_lineno == 2:
            frame.f_lineno = 3
        return trace

    sys.setprofile(lambda *event: None)
    sys.settrace(trace)
    found = outcome(function, dict, 5)
    sys.settrace(None)
    sys.setprofile(None)
    assert found == "ValueError: cannot find bytecode for specified line", found


@case
def tables_that_would_outgrow_memory():
    depth = 3000
    listing = "PUSH_NULL;" * depth + f"SWAP {depth}; UNARY_NEGATIVE;" * depth + "RAISE_VARARGS"
    assert "too complex" in outcome(assemble(listing, co_stacksize=depth))


def marshalled_code(bytecode, constants, names):
    empty, text = b"s\0\0\0\0", b"z\0"
    numbers = bytes(12) + b"\2\0\0\0" + bytes(4)
    body = b"s" + len(bytecode).to_bytes(4, "little") + bytecode + constants + names
    return b"c" + numbers + body + b")\0" + empty + text * 3 + bytes(4) + empty * 2


@case
def docstring_in_a_tuple_that_is_also_names():
    load = bytes([dis.opmap["LOAD_NAME"], 0, dis.opmap["RETURN_VALUE"], 0])
    documented = marshalled_code(load, b"\xa9\1z\6rarity", b")\0")
    borrower = marshalled_code(load, b")\0", b"r\0\0\0\0")
    module = marshal.loads(marshalled_code(load, b")\3" + documented + borrower * 2, b")\0"))
    documented, first, second = module.co_consts
    assert assemble("LOAD_FAST; MAKE_FUNCTION; RETURN_VALUE")(documented).__doc__
    name = first.co_names[0]
    expect("NameError", eval, second, {})
    del name, first, module
    assert documented.co_consts == ("rar" + "ITY".lower(),)
    assert sys._is_interned(second.co_names[0])
    expect("NameError", eval, second, {})


if __name__ == "__main__":
    for check in CASES:
        print(check.__name__, flush=True)
        check()
