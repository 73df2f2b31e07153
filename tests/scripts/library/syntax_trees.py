"""ast, symtable, dis and cProfile over their native modules."""

import ast
import copy
import cProfile
import dis
import symtable

tree = ast.parse("total = sum(n * 2.5 for n in (1, 2)) if b'x' else None")
print(ast.dump(tree.body[0].value.body.args[0]))
tree.body[0].value.body.args[0].elt.op = ast.Add()
namespace = {}
exec(compile(copy.deepcopy(tree), "tree", "exec"), namespace)
print(namespace["total"], ast.unparse(tree))
print(ast.dump(ast.parse("-(1, 2)[0]", mode="eval", optimize=1)))
print(ast.Dict._field_types, ast.Name("a").ctx.__class__.__name__, ast.Return().value)

for broken in (
    ast.Expression(ast.Name("a", ast.Store(), lineno=1, col_offset=0)),
    ast.Expression(ast.Constant([], lineno=1, col_offset=0)),
    ast.Expression(ast.Constant(1)),
    ast.Module(),
):
    try:
        compile(broken, "tree", "eval")
    except (TypeError, ValueError) as error:
        print(type(error).__name__, error)

function = symtable.symtable("def f(a):\n global g\n return lambda: a + b", "s", "exec")
function = function.get_children()[0]
print(function.get_parameters(), function.get_globals(), function.get_children()[0].get_frees())
print([dis.stack_effect(i.opcode, i.arg) for i in dis.get_instructions("f(a, k=1)")])


def countdown(n):
    return n and countdown(abs(n - 1))


with cProfile.Profile() as profile:
    countdown(3)
for entry in profile.getstats():
    if entry.code in (countdown.__code__, "<built-in method builtins.abs>"):
        heard = (entry.callcount, entry.reccallcount, len(entry.calls or ()))
        namespace[getattr(entry.code, "co_name", "abs")] = heard
print(namespace["countdown"], namespace["abs"])
