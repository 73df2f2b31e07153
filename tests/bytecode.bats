#!/usr/bin/env bats
# Malformed bytecode is refused, or raises an error as it runs.

check_malformed() {
    [[ -f $BUILD/library-copied ]] || skip "there is no standard library"
    export PYVM_POISON=1 PYVM_JIT=$1
    "$STRESS_BUILD/bin/pyvm" -B "$BATS_TEST_DIRNAME/bytecode/malformed.py"
    returned=$("$STRESS_BUILD/bin/pyvm" -B "$BATS_TEST_DIRNAME/bytecode/mismatched.py" 0 2000)
    ((returned > 300))
}

@test "malformed bytecode does not crash the interpreter" {
    check_malformed off
}

@test "malformed bytecode does not crash compiled code" {
    check_malformed eager
}
