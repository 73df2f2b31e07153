#!/usr/bin/env bats
# Abstract syntax trees: their views, and reading them back as people edit them.

bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# Usage: refused SOURCE JQ_EDIT MESSAGE
refused() {
    run -1 pycomp -o t.pyc < <(pyast -c "$1" | jq "$2")
    [ "$output" = "pycomp: <string>: $3" ]
}

without_positions() {
    jq -cS 'del(.file) | walk(if type == "object" and ._type then
        del(.lineno, .col_offset, .end_lineno, .end_col_offset) else . end)'
}

@test "random trees survive jq, and their source gives the same trees" {
    pyvm "$BATS_TEST_DIRNAME/compiler/random_programs.py" . 60
    cmp <(pyast ./*.py | jq -S . | pycomp 2>/dev/null) <(pycomp ./*.py 2>/dev/null)
    for file in ./*.py; do
        pyast --source "$file" >"$file.again"
    done
    pyast ./*.py | without_positions >first
    pyast ./*.again | without_positions | cmp - first
    [ "$(wc -l <first)" = 60 ]
}

@test "constants that jq would change come back exactly" {
    source='print(1.0, 2**70, 9007199254740993, 2j, 1e999, b"\xff", ascii("\ud800\0"), ...)'
    [ "$(pyast -c "$source" | jq . | pycomp | pyvm)" = "$(pyvm -c "$source")" ]
}

@test "an edit changes the program, and a new node takes its parent's position" {
    [ "$(pyast -c 'print(7 + 2)' | jq '(.. | select(.op? == "Add").op) = "Sub"' | pyvm)" = 5 ]
    run -1 pyvm < <(pyast -c $'\n\nx = 1' | jq '.body[0].value = {_type: "Name", id: "absent"}')
    [[ $output == *'line 3'*NameError* ]]
}

@test "a missing or mistyped field is named by its path" {
    refused 'f()' 'del(.body[0].value.func)' '.body[0].value: Call has no "func"'
    refused 'f(a)' '.body[0].value.args[0].id = 1' \
        '.body[0].value.args[0].id: expected a string, not an integer'
    refused 'f(a)' '.body[0].value.args = {}' '.body[0].value.args: expected an array, not an object'
    refused 'f(a)' '.body[0].value.args[0] = null' \
        '.body[0].value.args[0]: expected a node (expr), not null'
    refused 'a' '.body[0] |= .value' '.body[0]: expected some sort of stmt, not "Name"'
    refused 'a + b' '.body[0].value.op = "And"' \
        '.body[0].value.op: expected some sort of operator, not "And"'
}

@test "a tree that breaks Python's rules is named by its path" {
    refused 'a = b' '.body[0].targets[0].ctx = "Load"' \
        '.body[0].targets[0]: expression must have Store context but has Load instead'
    refused 'if a: b' '.body[0].body = []' '.body[0]: empty body on If'
    refused 'a < b' '.body[0].value.ops += ["Lt"]' \
        '.body[0].value: Compare has a different number of comparators and operands'
    refused 'a += b' '.body[0].target = {_type: "Tuple", ctx: "Store"}' \
        '.body[0]: the target must be a Name, Attribute or Subscript'
    refused 'a' '.body[0].lineno = 5' '.body[0]: AST node line range (5, 1) is not valid'
}

@test "a tree too deep for JSON is refused, with the way round" {
    printf 'a%.0s + ' {1..3000} >t.py
    echo a >>t.py
    run -1 pyast -o t.json t.py
    [[ $output == *'give the source straight to pycomp'* ]]
    pycomp -o t.pyc t.py
}

@test "--text is Python's dump" {
    diff <(pyast --text -c 'f(1, k=None)') - <<'END'
Module(
   body=[
      Expr(
         value=Call(
            func=Name(id='f', ctx=Load()),
            args=[
               Constant(value=1)],
            keywords=[
               keyword(
                  arg='k',
                  value=Constant(value=None))]))])
END
}

@test "--source keeps only the parentheses that matter, and chooses quotes" {
    [ "$(pyast --source -c 'x = ((a + b) * (c ** d)), (-e) ** f')" = 'x = ((a + b) * c ** d, (-e) ** f)' ]
    [ "$(pyast --source -c "f\"it's {a!r:>{b}}\"")" = "f\"it's {a!r:>{b}}\"" ]
}

@test "--dot keeps a string's quotes and backslashes inside its label" {
    run -0 pyast --dot -c "'\"];\\\\'"
    [[ $output == *"[label=\"Constant\\nvalue = '\\\"];\\\\\\\\'\","* ]]
    [[ $output == *'n0 -> n1 [label=" body[0]"]'* ]]
}
