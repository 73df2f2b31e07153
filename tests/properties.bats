#!/usr/bin/env bats
# Seeded random programs. Other properties are tested beside the tools that they bear on.

PROGRAMS=$BATS_TEST_DIRNAME/properties/programs

check_programs() {
    PYVM_JIT=$1 "$2/bin/pyvm" -W ignore "$PROGRAMS.py" 0 200 | diff - "$PROGRAMS.expected"
}

@test "property: varied programs print what CPython prints" {
    check_programs off "$BUILD"
}

@test "property: they print the same when compiled at once, with guards that fail" {
    PYVM_POISON=1 check_programs eager,fail-guards "$STRESS_BUILD"
}

@test "property: the pipes, one tool and compile() give the same code" {
    cd "$BATS_TEST_TMPDIR"
    for seed in {1..8}; do
        pyvm -W ignore "$PROGRAMS.py" --show "$seed" >t.py
        pytok t.py | pyparse | pyast | pycomp >piped.pyc 2>/dev/null
        pycomp t.py 2>/dev/null | cmp - piped.pyc
        pyvm -W ignore -c 'import marshal
code = marshal.loads(open("piped.pyc", "rb").read()[16:])
assert code == compile(open("t.py", "rb").read(), "t.py", "exec")'
    done
}

@test "property: source survives tokens and the concrete tree byte for byte" {
    cd "$BATS_TEST_TMPDIR"
    pyvm -B "$BATS_TEST_DIRNAME/compiler/random_programs.py" . 40 1000
    pytok ./*.py | pytok --source | cmp - <(cat ./*.py)
    pytok ./*.py | pyparse | pyparse --source | cmp - <(cat ./*.py)
}
