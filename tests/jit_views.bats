#!/usr/bin/env bats
# What the views of pyvm say about compiled code.

bats_require_minimum_version 1.5.0

setup() {
    [[ $(uname -m) == x86_64 ]] || skip "there is no JIT for this processor"
    cd "$BATS_TEST_TMPDIR" || return
    cat >inlined.py <<'END'
import sys, time
def mix(n):
    return (n * n % 1009) * (n % 1013) % 1019 * (n % 1021) % 1031
def total(count):
    result = 0
    for n in range(count): result ^= mix(n)
    return result
total(50000)
while time.process_time() < float(sys.argv[1]): total(1000000)
END
}

@test "--dump gives each node its origin, and all of a unit's machine code in order" {
    pyvm --dump=d.json --only-function total inlined.py 0
    jq 'select(.kind == "unit")' d.json >unit.json
    [ "$(jq -c '[.function, .line, .step]' unit.json)" = '["total",6,"loop"]' ]
    [ "$(jq -c 'first(.parts[].nodes[]? | select(.op == "MULTIPLY")).origin | map([.function, .line])' unit.json)" = \
        '[["mix",3],["total",6]]' ]
    jq -e '[.parts[] | (., .nodes[]?).code[]?.offset] as $all | $all[0] == 0 and $all == ($all | unique) and .size - $all[-1] < 16' unit.json
    [ "$(jq -r '.instructions[]?.steps[] | select(.kind == "loop").handler' d.json)" = compiled ]
}

@test "--dump disassembles, and names the runtime's functions and variables" {
    cc -E -xc - <<<'#include <capstone/capstone.h>' &>/dev/null || skip "Capstone is not installed"
    run -0 pyvm --dump --only-function total inlined.py 0
    [[ $output == *'# mix ('*':3), inlined in total ('*' = MULTIPLY '*'  imul '* ]]
    [[ $output == *'; current_thread'* && $output != *'  bytes '* ]]
}

@test "--stats counts why compiled code was left and discarded" {
    cat >t.py <<'END'
class Box: size = 1
def add(a, b): return a + b + Box.size
sum(map(add, range(30000), range(30000)))
for n in range(7): add(0.5, n)
Box.size = 2
END
    pyvm --stats=s.json --only-function add t.py
    diff <(jq -r 'select(.kind == "jit_event") | "\(.count) \(.event) at \(.step) \(.line)"' s.json) - <<'END'
7 left: guard failed at binary 2
1 compiled at enter 2
1 discarded: class changed at enter 2
END
    jq -se '.[] | select(.kind == "jit") | .units >= 1 and .code_bytes > 0 and .exits >= 7 and .discards >= 1' s.json
}

@test "--stats does not change what is compiled" {
    program=$BATS_TEST_DIRNAME/jit/generate.py
    PYTHONHASHSEED=1 PYVM_JIT=eager pyvm -W ignore --dump=plain.json "$program" 0 5 >plain.out
    PYTHONHASHSEED=1 PYVM_JIT=eager pyvm -W ignore --dump=counted.json --stats=s.json "$program" 0 5 | cmp - plain.out
    units='select(.kind == "unit") | [.function, .line, [.parts[].nodes[]?.op]]'
    [ -n "$(jq -c "$units" plain.json)" ]
    cmp <(jq -c "$units" plain.json) <(jq -c "$units" counted.json)
}

@test "--profile gives an inlined function its own time, under its caller" {
    pyvm --profile=p.folded inlined.py 0.3
    [[ $(sort -t ')' -k 4 -rn p.folded | head -n 1) == '<module> ('*':9);total ('*':6);mix ('*':3) '* ]]
}

@test "-X perf writes a map that names each unit, and a child of fork gets its own" {
    read -r parent child < <(pyvm -X perf -c 'import os
for n in range(20000): pass
if child := os.fork():
    os.wait()
    print(os.getpid(), child)
else:
    for n in range(20000): pass')
    mv "/tmp/perf-$parent.map" parent.map
    mv "/tmp/perf-$child.map" child.map
    [[ $(<parent.map) =~ ^[0-9a-f]+\ [0-9a-f]+\ py::\<module\>\ \(\<string\>:2\)$ ]]
    [[ $(<child.map) == "$(<parent.map)"$'\n'*' py::<module> (<string>:7)' ]]
}
