#!/usr/bin/env bats
# Memory that runs out, and long runs. `make test-limits` sets LONG_TESTS for their full length.

bats_require_minimum_version 1.5.0

programs=$BATS_TEST_DIRNAME/limits
scripts=$BATS_TEST_DIRNAME/scripts
isolated=$BATS_TEST_DIRNAME/isolated

setup() {
    [[ -f $BUILD/library-copied ]] || skip "there is no standard library"
    export PYTHONDONTWRITEBYTECODE=1
}

needs_plain_memory() {
    (ulimit -v 100000 && pyvm -c pass) || skip "sanitizers take memory of their own"
}

needs_own_network() {
    "$isolated" true || skip "network namespaces are not allowed"
}

limit_memory() {
    needs_plain_memory
    ulimit -v "$1" -t 60
}

# stays_flat KIND SHORT_COUNT LONG_COUNT [JIT]. A short run would still be warming the JIT up.
stays_flat() {
    needs_plain_memory
    needs_own_network
    if [[ ${LONG_TESTS:-} ]]; then
        "$isolated" pyvm "$programs/steady.py" "$1" "$3" | sed 's/^/# /' >&3
        ((PIPESTATUS[0] == 0))
    else
        PYVM_JIT=${4:-off} "$isolated" pyvm "$programs/steady.py" "$1" "$2"
    fi
}

@test "a failed allocation is never a crash" {
    if [[ ${LONG_TESTS:-} ]]; then
        needs_own_network
        "$isolated" pyvm "$programs/starve.py" "$STRESS_BUILD/bin"
    else
        pyvm "$programs/starve.py" "$STRESS_BUILD/bin" --sample 300 \
            "$scripts"/{collections/function_tools,memory/weak_references,numbers/conversions}.py
    fi
}

@test "what cannot fit raises MemoryError, and the memory can be used again" {
    limit_memory 70000
    pyvm "$programs/huge.py"
}

@test "memory that cycles have filled can be used again" {
    limit_memory 100000
    pyvm -c '
import gc
chain = None
try:
    while True:
        chain = [chain]
        chain.append(chain)
except MemoryError:
    chain = None
gc.collect()
bytes(60_000_000)'
}

@test "compiled code that runs out of memory keeps its variables" {
    limit_memory 50000
    pyvm -c '
def fill():
    chain, count = None, 0
    try:
        while True:
            huge, pair = 1e300 * (count + 1), (count, count)
            chain = [chain]
            count += 1
    except MemoryError:
        chain = None
        assert huge >= 1e300 * count > 0 and count - 1 <= pair[0] <= count
fill()'
}

@test "a string that cannot grow stays as it was" {
    limit_memory 60000
    for jit in off eager; do
        PYVM_JIT=$jit pyvm -c '
def grow():
    text = ""
    try:
        for count in range(10**9):
            text += "0123456789"
    except MemoryError:
        assert len(text) == 10 * count
grow()'
    done
}

@test "the stack can still be used once the address space is full" {
    needs_plain_memory
    program='
deep, hoard = [], []
for _ in range(100_000):
    deep = [deep]
for size in 1 << 20, 1 << 12:
    try:
        while True:
            hoard.append(bytes(size))
    except MemoryError:
        pass
try:
    deep == deep[0]
except RecursionError:
    print("survived")'
    run -0 pyvm -c "import resource; resource.setrlimit(resource.RLIMIT_AS, (60 << 20,) * 2)$program"
    [ "$output" = survived ]
    limit_memory 60000
    run -0 pyvm -c "$program"
    [ "$output" = survived ]
}

@test "pyvm starts, or says why not, under any limit" {
    needs_plain_memory
    for ((limit = 8000; limit < 20000; limit += 250)); do
        (ulimit -v "$limit" && pyvm --version) &>/dev/null || continue # too little to load it
        status=0
        (ulimit -v "$limit" && exec pyvm -c pass) 2>"$BATS_TEST_TMPDIR/errors" || status=$?
        ((status == 0)) || grep -iq memory "$BATS_TEST_TMPDIR/errors"
    done
    ((status == 0))
}

@test "thirty threads fit in 100 MB of address space" {
    limit_memory 100000
    pyvm -c '
import threading
barrier = threading.Barrier(31, timeout=30)
for _ in range(30):
    threading.Thread(target=barrier.wait).start()
barrier.wait()'
}

@test "a stage that runs out of memory says so" {
    seq 1000000 >"$BATS_TEST_TMPDIR/long.py"
    limit_memory 30000
    for tool in pyparse pyast pycomp pydis pyvm; do
        run -1 "$tool" "$BATS_TEST_TMPDIR/long.py"
        [[ $output == *MemoryError* ]]
    done
}

@test "long integer operations give way to signals" {
    timeout --signal KILL 60 pyvm "$programs/interrupts.py"
}

@test "memory goes back to the system after a peak" {
    limit_memory 1000000
    for kind in pairs cycles texts rows names watched thread calls; do
        pyvm "$programs/peaks.py" "$kind"
    done
}

@test "a program that allocates until a cycle is collected does not wait longer each time" {
    pyvm -c '
class Cycle:
    def __init__(self):
        self.itself = self
    def __del__(self):
        awaited.clear()
kept = []
for _ in range(80):
    awaited = [Cycle()] and [True]
    while awaited:
        kept.append([])
        assert len(kept) < 400_000'
}

@test "chains of ten million objects are freed and collected" {
    [[ ${LONG_TESTS:-} ]] || skip "misuse.bats has the short form"
    needs_plain_memory
    ulimit -s 256
    pyvm "$BATS_TEST_DIRNAME/misuse/chains.py" --length 10000000
}

@test "the servers answer request after request in flat memory" {
    stays_flat asyncio-server 10000 500000
    stays_flat threaded-server 3000 500000
}

@test "making classes, code, threads, names and patterns without end takes flat memory" {
    stays_flat classes 30000 2000000
    stays_flat code 10000 500000
    stays_flat threads 2000 100000
    stays_flat names 100000 10000000
    stays_flat patterns 3000 100000
}

@test "machine code is freed with its function" {
    stays_flat machine-code 1000 30000 on
}

@test "strings hash with SipHash-1-3, under a new key in each process" {
    show='import sys; print(sys.hash_info.algorithm, hash("abc"))'
    [[ $(pyvm -c "$show") == siphash13* && $(pyvm -c "$show") != "$(pyvm -c "$show")" ]]
    PYTHONHASHSEED=7 run -0 pyvm -c 'print(hash(tuple("abcdefghijklmnopqrstuvwxyz"[:n] for n in range(26))))'
    [ "$output" = 2505346386741262255 ]
}

@test "int keeps its digit limit in source, text and JSON" {
    for program in 'int("9" * 4301)' 'str(10**4300)' 'eval("9" * 4301)' 'import json; json.loads("9" * 4301)'; do
        run -1 pyvm -c "$program"
        [[ $output == *"Exceeds the limit (4300 digits)"* ]]
    done
}
