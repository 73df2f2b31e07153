#!/usr/bin/env bats
# pyvm --trace and --dump.

bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "--trace gives each instruction its stack, and what it changes" {
    pyvm --trace=t.json -c 'x = 2; z = x + 3; del x'
    [ "$(head -n 1 t.json)" = '{"format":"trace/1"}' ]
    [ "$(jq -c 'select(.op == "BINARY_OP") | [.line, .note, .stack]' t.json)" = '[1,"+",["2","3"]]' ]
    [ "$(jq -sc '[.[].changed[]? | [.name, .value]]' t.json)" = '[["x","2"],["z","5"],["x",null]]' ]
}

@test "--trace follows calls, generators and exceptions" {
    cat >t.py <<'END'
def numbers(n):
    try:
        yield n
    finally:
        1 / 0
try:
    list(numbers(7))
except ZeroDivisionError:
    pass
END
    pyvm --trace=t.json --only-function numbers t.py
    [ "$(jq -r 'select(.event and .event != "step") | "\(.event) \(.depth) \(.value)"' t.json)" = \
        "call 1 null
yield 1 7
resume 1 null
raise 1 ZeroDivisionError('division by zero')
unwind 1 ZeroDivisionError('division by zero')" ]
    [ "$(jq 'select(.op == "YIELD_VALUE") | .handlers | length' t.json)" = 3 ]
}

@test "--trace shows the instructions that f_trace_opcodes reports" {
    script=$BATS_TEST_DIRNAME/scripts/programs/return_pending_in_finally.py
    cat >offsets.py <<'END'
import sys
def listen(frame, event, detail):
    frame.f_trace_opcodes = True
    if event == "opcode":
        print(frame.f_lasti, file=sys.stderr)
    return listen
code = compile(open(sys.argv[1]).read(), "script", "exec")
sys.settrace(listen)
exec(code, {"__name__": "__main__"})
sys.settrace(None)
END
    pyvm offsets.py "$script" 2>expected >/dev/null
    pyvm --trace=t.json "$script" | cmp - "${script%.py}.out"
    [ -s expected ]
    jq 'select(.op).offset' t.json | cmp - expected
}

@test "--trace calls none of the program's code, and keeps nothing alive" {
    run -0 --separate-stderr pyvm --trace -c 'class A:
    def __repr__(self): print("repr")
    def __del__(self): print("freed")
a = [A(), "x" * 99, 2 ** 999]; a.append(a); a.clear(); print("after")'
    [ "$output" = $'freed\nafter' ]
    # shellcheck disable=SC2154 # set by run
    [[ $stderr == *"a = [<A>, 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx'..., <int>]"* ]]
}

@test "the views leave out the library unless --only-file names it" {
    echo 'import colorsys; colorsys.rgb_to_yiq(0, 0, 0)' >t.py
    pyvm --trace=t.json t.py
    [ "$(jq -r '.file // empty' t.json | sort -u)" = "$PWD/t.py" ]
    pyvm --trace=t.json --only-file 'color*.py' --only-function 'rgb_*' t.py
    [ "$(jq -r '.function // empty' t.json | sort -u)" = rgb_to_yiq ]
}

@test "--dump puts each step beside its instruction, with the handler that the run chose" {
    pyvm --dump=d.json --only-function f -c 'def f(items):
    for item in items: total = item + 1
f([1, 2])'
    run -0 jq -c '.instructions[]? | select(.op == "FOR_ITER" or .op == "BINARY_OP").steps[]' d.json
    # shellcheck disable=SC2016 # $0 is a temporary
    [[ ${lines[0]} == *'"text":"item = for_iter($0) -> '*'"handler":"next_in_list"}' ]]
    [[ ${lines[1]} == *'"text":"total = binary(item, 1)"'* ]]
}

@test "a view that cannot be written is an error" {
    run -1 pyvm --trace=absent/t.json -c 'print("ran")'
    [ "$output" = 'pyvm: --trace: cannot write to absent/t.json: No such file or directory' ]
    run ! pyvm --dump=/dev/full -c pass
    [[ $output == *'No space left on device' ]]
    run -2 pyvm --trace --format xml -c pass
}
