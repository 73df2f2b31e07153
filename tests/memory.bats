#!/usr/bin/env bats
# Leaks, and what happens when memory runs out.

bats_require_minimum_version 1.5.0

scripts=$BATS_TEST_DIRNAME/scripts

@test "running a script again leaks no block" {
    for script in "$scripts"/{builtins,classes,collections,containers,exceptions,numbers,syntax,text}/*.py; do
        pyvm "$BATS_TEST_DIRNAME/find_leak.py" "$script" > /dev/null < /dev/null
    done
}

@test "the search for leaks finds one" {
    echo 'import sys; sys.path.append([])' > "$BATS_TEST_TMPDIR/leak.py"
    run -1 pyvm "$BATS_TEST_DIRNAME/find_leak.py" "$BATS_TEST_TMPDIR/leak.py"
    [[ $output == *"leak.py leaks"* ]]
}

@test "a failed allocation is never a crash" {
    for script in "$scripts"/memory/weak_references.py "$scripts"/numbers/conversions.py; do
        for ((number = 1; number < 3000; number += 13)); do
            status=0
            PYVM_POISON=1 PYVM_FAIL_ALLOCATION=$number "$STRESS_BUILD/bin/pyvm" "$script" &> /dev/null || status=$?
            ((status < 124)) || { echo "$script: allocation $number: status $status"; return 1; }
        done
    done
}

@test "memory that ran out can be used again, also after cycles filled it" {
    ulimit -v 150000
    pyvm -c pass || skip "a build with sanitizers needs more address space"
    run -0 pyvm -c '
import gc
chain = None
try:
    while True:
        chain = [chain]
        chain.append(chain)
except MemoryError:
    chain = None
gc.collect()
print(len(bytes(60_000_000)))
try:
    3 ** 10 ** 10
except MemoryError:
    print("refused")'
    [ "$output" = $'60000000\nrefused' ]
}
