#!/usr/bin/env bats
# Leaks.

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
