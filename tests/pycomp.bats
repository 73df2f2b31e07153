#!/usr/bin/env bats
# pycomp: its code, errors, options and limits. What is expected was recorded from CPython 3.13.16.

bats_require_minimum_version 1.5.0

DATA=$BATS_TEST_DIRNAME/compiler

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# Usage: constants SOURCE [OPTION...]
constants() {
    pycomp "${@:2}" -c "$1" | pydis --json | jq -c .consts
}

# Usage: repeat COUNT FORMAT, where each %d is the round's number
repeat() {
    awk -v count="$1" -v format="$2" 'BEGIN { for (i = 0; i < count; i++) printf format, i, i }'
}

@test "random programs give CPython's code, or its error" {
    pyvm -B "$DATA/digests.py" 400 | diff - "$DATA/digests.txt"
}

@test "errors and warnings have CPython's words and places" {
    while IFS=$'\t' read -r source expected; do
        if [[ $expected == warning:* ]]; then
            actual=$(pycomp -c "$source" 2>&1 >/dev/null | sed -n 's/.*SyntaxWarning/warning/p')
        else
            actual=$(pycomp -c "${source//\\n/$'\n'}" 2>/dev/null |
                jq -r '"\(.line):\(.column): \(.message)"')
        fi
        [ "$actual" = "$expected" ] || { echo "$source gave $actual" && false; }
    done <"$DATA/errors.txt"
}

@test "a warning is given once, however often its code is generated" {
    run -0 pycomp -o t.pyc -c $'try: pass\nfinally:\n while a is 1: pass'
    [ "$(grep -c SyntaxWarning <<<"$output")" = 1 ]
}

@test "constants fold unless that would raise, or make a large value" {
    [ "$(constants 'x = -(2 ** 10 + 1), "ab" * 2, (1, 2)[1]')" = '[{"tuple":[-1025,"abab",2]},null]' ]
    [ "$(constants 'x = 1 / 0')" = '[1,0,null]' ]
    [ "$(constants 'x = "ab" * 5000')" = '["ab",5000,null]' ]
    [ "$(constants 'x = 2 ** 200')" = '[2,200,null]' ]
}

@test "equal constants of different types or signs stay apart" {
    [ "$(constants 'a = 0; b = 0.0; c = -0.0; d = False; e = 0')" = \
        '[0,{"float":"0.0"},{"float":"-0.0"},false,null]' ]
}

@test "-O drops assertions, and -OO docstrings too" {
    source='"doc"; assert "checked" in x; y = __debug__'
    [ "$(constants "$source")" = '["doc","checked",true,null]' ]
    [ "$(constants "$source" -O)" = '["doc",false,null]' ]
    [ "$(constants "$source" -OO)" = '[false,null]' ]
}

@test "deferred annotations are stored as source" {
    [ "$(constants $'from __future__ import annotations\nx: f(a for a in(1,))[1+2,*b]' | jq -r '.[2]')" = \
        'f(a for a in (1,))[1 + 2, *b]' ]
}

@test "a lambda in a class's comprehension can use __class__" {
    # CPython 3.13.16 fails to compile this, with a SystemError.
    [ "$(pyvm -c $'class A:\n x = [lambda: __class__ for _ in "a"]\nprint(A.x[0]() is A)')" = True ]
}

@test "--scopes says how each name is bound" {
    run -0 jq -c '[.. | select(.symbols?) | {(.name): [.symbols[] | "\(.name) \(.binding)"]}] | add' \
        < <(pycomp --scopes -c $'def f(a):\n class C:\n  __b = a\n  def m(self): super(), g')
    [ "$output" = '{"top":["f local"],"f":["a cell","C local"],"C":["_C__b local","a free","m local"],"m":["self local","super global","__class__ free","g global"]}' ]
}

@test "--cache writes what an import then uses, until the source changes" {
    mkdir -p src/deep
    echo 'print("old")' >src/deep/m.py
    touch -d 2020-01-01 src/deep/m.py
    pycomp --cache src
    echo 'print("new")' >src/deep/m.py
    touch -d 2020-01-01 src/deep/m.py
    [ "$(cd src/deep && pyvm -c 'import m')" = old ]
    touch src/deep/m.py
    [ "$(cd src/deep && pyvm -c 'import m')" = new ]
    pycomp --cache -OO src
    [ -f src/deep/__pycache__/m.pyvm-313.opt-2.pyc ]
    run -1 pycomp --cache -c pass
}

@test "70,000 names and constants" {
    { repeat 70000 'a%d = %d.5\n' && echo 'print(a0, a69999)'; } >t.py
    [ "$(pycomp t.py | pyvm)" = '0.5 69999.5' ]
}

@test "1,000 elifs and 2,000 terms, also through JSON" {
    { printf 'x = 999\nif x < 0: pass\n' && repeat 1000 'elif x == %d: print(%d)\n'; } >t.py
    [ "$(pyast t.py | pycomp | pyvm)" = 999 ]
    { printf 'x = 1\nprint(0' && repeat 2000 ' + x' && echo ')'; } >t.py
    [ "$(pyast t.py | pycomp | pyvm)" = 2000 ]
}

@test "a literal with a million items" {
    { printf 'print(len([' && repeat 1000000 '%d,' && echo ']))'; } >t.py
    [ "$(pycomp t.py | pyvm)" = 1000000 ]
}

@test "a tree too deep for the stack is refused" {
    { printf a && repeat 1000000 '.a'; } >t.py
    run -1 pycomp -o t.pyc t.py
    [[ $output == *RecursionError* ]]
}
