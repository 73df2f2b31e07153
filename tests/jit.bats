#!/usr/bin/env bats
# The JIT: its switches, and that compiled code does what the interpreter does.

bats_require_minimum_version 1.5.0

HOT_LOOP='
def total(count):
    result = 0
    for index in range(count):
        result += index * index
    return result
print(total(100000))'

setup() {
    [[ $(uname -m) == x86_64 ]] || skip "there is no JIT for this processor"
}

# The expected lines were recorded from CPython.
check_generated() {
    PYVM_JIT=$1 "$2/bin/pyvm" -W ignore "$BATS_TEST_DIRNAME/jit/generate.py" 0 400 |
        diff - "$BATS_TEST_DIRNAME/jit/generate.expected"
    PYVM_JIT=$1 "$2/bin/pyvm" -W ignore "$BATS_TEST_DIRNAME/jit/tangle/generate.py" 0 400 |
        diff - "$BATS_TEST_DIRNAME/jit/tangle/expected"
}

@test "generated programs print what CPython prints, without the JIT" {
    check_generated off "$BUILD"
}

@test "generated programs print the same when compiled at once" {
    check_generated eager "$BUILD"
}

@test "generated programs print the same when guards fail, and their graphs pass the checker" {
    PYVM_POISON=1 check_generated eager,fail-guards "$STRESS_BUILD"
}

@test "a hot loop is compiled by default" {
    run pyvm --stats -c "$HOT_LOOP"
    [[ $output == *" 1  compiled at loop in total (<string>:5)"* ]]
    [[ $output == *333328333350000* ]]
}

@test "-X jit=off compiles nothing" {
    pyvm -X jit=off --stats="$BATS_TEST_TMPDIR/s.json" -c "$HOT_LOOP"
    [ "$(jq 'select(.kind == "jit").units' "$BATS_TEST_TMPDIR/s.json")" = 0 ]
}

@test "a loop over a range allocates nothing and counts no references to its numbers" {
    pyvm --dump="$BATS_TEST_TMPDIR/d.json" -c "$HOT_LOOP"
    run jq -r '.parts[]?.nodes[]?.op' "$BATS_TEST_TMPDIR/d.json"
    [[ $output == *MULTIPLY* && $output != *ALLOCATE* && $output != *CALL* ]]
}

@test "runaway recursion in compiled code is a RecursionError, and deep recursion works" {
    run pyvm -c '
import sys
def depth(n): return n and 1 + depth(n - 1)
for _ in range(100): depth(500)
try: depth(5000)
except RecursionError: print("refused")
sys.setrecursionlimit(10**7)
print(depth(10**6))'
    [ "$output" = $'refused\n1000000' ]
}

@test "faulthandler shows the calls that compiled code has inlined" {
    run pyvm -c '
import faulthandler
def inner(n):
    actions[n == 99999]()
def outer(n): inner(n)
actions = [int, lambda: faulthandler.dump_traceback(all_threads=False)]
for n in range(100000): outer(n)'
    [[ $output == *'line 4 in inner'*'line 5 in outer'*'line 7 in <module>'* ]]
}

@test "the scripts about the JIT print the same when compiled at once" {
    for script in "$BATS_TEST_DIRNAME"/scripts/jit/*.py; do
        PYVM_JIT=eager "$STRESS_BUILD/bin/pyvm" "$script" | diff - "${script%.py}.out"
    done
}
