#!/usr/bin/env bats
# The views of pyvm, and its pyvm module.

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
    run -2 pyvm --trace --format dot -c pass
}

@test "--stats accounts for pools, collections, types and caches" {
    pyvm --stats=s.json -c 'import gc
class A: x = 1
class B: x = 2
def total(items): return sum([item.x for item in items])
kept = [A() for _ in range(5000)]
total(kept[:100]); total([A(), B()] * 10)
cycle = []; cycle.append(cycle); del cycle; gc.collect()'
    [ "$(jq 'select(.kind == "type" and .name == "A").count' s.json)" = 5000 ]
    [ "$(jq -s '[.[] | select(.kind == "collected_pools").used] | add >= 5000' s.json)" = true ]
    [ "$(jq -s '([.[] | select(.block_size).pools] | add) == .[1].pools' s.json)" = true ]
    [ "$(jq 'select(.generation == 2) | .runs == 1 and .freed >= 1' s.json)" = true ]
    [ "$(jq -c 'select(.name == "x") | [.function, .hits, .misses]' s.json)" = '["total",100,20]' ]
}

@test "--heap gives each object its references, and a parent or a group of garbage" {
    pyvm --heap=h.json -c 'import gc; gc.disable()
class Kept: pass
class Lost: pass
box = {"key": Kept()}
a, b = Lost(), Lost(); a.other, b.other = b, a; del a, b'
    # shellcheck disable=SC2016 # these are jq's variables
    run -0 jq -sr '[.[] | select(.kind == "object")] as $all | $all[] | select(.type == "Kept") |
        .id as $id | $all[.parent].references[] | select(.[1] == $id)[0]' h.json
    [ "$output" = "['key']" ]
    [ "$(jq -sc '[.[] | select(.type == "Lost").garbage] | [length, (unique | length)]' h.json)" = '[2,1]' ]
}

@test "--heap also writes on SIGUSR1, and draws" {
    pyvm --heap=h.json -c 'import signal; signal.raise_signal(signal.SIGUSR1)'
    [ "$(grep -c '"format":"heap/1"' h.json)" = 2 ]
    pyvm --heap=h.dot -c 'box = {"a\"b": [[]]}'
    grep -qF "[label=\" ['a\\\"b']\"];" h.dot
}

@test "why_alive finds a leak through a closure, a partial, a traceback and a running frame" {
    cat >t.py <<'END'
import functools, pyvm, weakref
class Leak: pass
references = []
def new():
    leak = Leak()
    references.append(weakref.ref(leak))
    return leak
def enclose(data): return lambda: data
def fail(local): 1 / 0
def ask(held):
    for reference in references: print(pyvm.why_alive(reference()))
callback = enclose(new())
bound = functools.partial(print, new())
try: fail(new())
except ZeroDivisionError as error: saved = error
ask([new()])
print(pyvm.why_alive(Leak()))
END
    diff <(pyvm t.py) - <<'END'
sys.modules['__main__'].callback.__closure__[0].cell_contents
sys.modules['__main__'].bound.args[0]
sys.modules['__main__'].saved.__traceback__.tb_next.tb_frame.f_locals['local']
<held in ask()>[0]
None
END
}

@test "why_alive shortens a long path" {
    run -0 pyvm -c 'import pyvm
chain = last = []
for _ in range(100000): last.append([]); last = last[0]
box = [last]; del last
print(pyvm.why_alive(box.pop()))'
    [[ $output == "sys.modules['__main__'].chain[0]"*' <99963 more> [0]'* ]]
}

@test "--profile blames the line that spends the time" {
    cat >t.py <<'END'
import time
def slow(numbers):
    sorted(numbers)
    return 1
def main():
    numbers = [n * 7919 % 100003 for n in range(100000)]
    while time.process_time() < 0.4: slow(numbers)
main()
END
    pyvm --profile=p.json t.py
    [ "$(jq -sc '[.[] | select(.kind == "line")] | max_by(.own) | [.function, .line]' p.json)" = '["slow",3]' ]
    [ "$(jq -s '.[0].samples == (.[] | select(.kind == "function" and .function == "<module>").total)' p.json)" = true ]
    pyvm --profile=p.folded t.py
    grep -qE '^<module> \(.*:8\);main \(.*:7\);slow \(.*:3\) [0-9]+$' p.folded
}
