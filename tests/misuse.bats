#!/usr/bin/env bats
# No Python program crashes pyvm. `make test-misuse` sets LONG_TESTS for the full length of these.

bats_require_minimum_version 1.5.0

setup() {
    [[ -f $BUILD/library-copied ]] || skip "there is no standard library"
    "$BATS_TEST_DIRNAME/isolated" true || skip "network namespaces are not allowed"
}

misuse() {
    "$BATS_TEST_DIRNAME/misuse/run" "$@"
}

# length SHORT LONG
length() {
    if [[ ${LONG_TESTS:-} ]]; then echo "$2"; else echo "$1"; fi
}

@test "the sweep leaves out what reaches beyond its process" {
    misuse sweep.py --list >"$BATS_TEST_TMPDIR/names"
    grep -qx list.sort "$BATS_TEST_TMPDIR/names"
    run -1 grep -E -e '^(_signal|syslog|_uuid|_ctypes|_posixsubprocess)\.' \
        -e '^posix\.(kill|fork|exec|system|posix_spawn|set[ugr]|ch)' -e '^resource\.(set|pr)' \
        -e '^_socket\..*(connect|bind|send|host|addrinfo|nameinfo)' "$BATS_TEST_TMPDIR/names"
}

@test "everything native survives wrong and hostile arguments" {
    BUILD=$STRESS_BUILD misuse sweep.py --calls "$(length 4 400)" --seed "${SEED:-1}"
}

@test "compiled statements survive them" {
    BUILD=$STRESS_BUILD PYVM_JIT=eager misuse sweep.py --calls "$(length 40 2000)" --seed "${SEED:-1}" statement
}

@test "a compiled loop sees what is changed under it" {
    PYVM_JIT=off misuse loops.py "$(length 200 10000)" >"$BATS_TEST_TMPDIR/interpreted"
    PYVM_JIT=eager misuse loops.py "$(length 200 10000)" >"$BATS_TEST_TMPDIR/compiled"
    diff "$BATS_TEST_TMPDIR"/{interpreted,compiled}
}

@test "threads that share an object cannot crash it" {
    misuse races.py --seconds "$(length 0.03 3)"
}

@test "no recursion overflows a small stack" {
    misuse depth.py --stack 32 --depth "$(length 1500 30000)"
}

@test "long chains are freed and collected" {
    ulimit -s 256
    misuse chains.py --length "$(length 10000 1000000)"
}
