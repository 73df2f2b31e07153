"""The attributes of code objects, copies with changes, and equality."""


def outer(a, /, b, *rest, c=1):
    """Documented."""
    d = a

    def inner():
        return b + d

    return inner


code = outer.__code__
print(code.co_name, code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount)
print(code.co_varnames, code.co_cellvars, code.co_nlocals, code.co_flags, code.co_firstlineno)
print(outer(1, 2).__code__.co_freevars, outer(1, 2).__code__.co_qualname)
print(code.co_consts[0] is outer.__doc__)
print(list(code.co_lines()), list(code.co_positions())[3:6])

print(code.replace() == code, hash(code.replace()) == hash(code))
print(code.replace(co_name="other") == code, code.replace(co_filename="other") == code)
print(eval(compile("1", "", "eval").replace(co_consts=(2,))))
for left, right in [("0.0", "-0.0"), ("1", "True"), ("(1,)", "(1.0,)"), ("1", "1")]:
    template = compile("0", "", "eval")
    print(template.replace(co_consts=(eval(left),)) == template.replace(co_consts=(eval(right),)))
for changes in [{"co_argcount": -1}, {"co_nlocals": 9}, {"co_code": b"x"}]:
    try:
        code.replace(**changes)
    except ValueError as refusal:
        print(repr(refusal))
