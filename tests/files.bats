#!/usr/bin/env bats
# Full disks, closed streams, kills and damaged caches. No partial file is ever used.

bats_require_minimum_version 1.5.0

STAGES=(pytok pyparse pyast pycomp pydis)
CACHE=__pycache__/long.pyvm-313.pyc

setup() {
    mkdir "$BATS_TEST_TMPDIR/work" && cd "$BATS_TEST_TMPDIR/work" || return
    echo 'x = = 1' >bad.py
    seq 3000 | sed 's/.*/def f&(): return "text &"/' >long.py
}

use_long() {
    run -0 pyvm -c 'import long; print(long.f1500())'
    [ "$output" = "text 1500" ]
}

in_own_mounts() {
    unshare --mount --map-root-user true || skip "mount namespaces are not allowed"
    run -0 unshare --mount --map-root-user bash -ec "$1"
}

@test "every tool reports a full or closed standard output" {
    for tool in "${STAGES[@]}"; do
        run -1 bash -c "$tool long.py >/dev/full"
        [ "$output" = "$tool: cannot write to standard output: No space left on device" ]
        run -1 bash -c "$tool long.py >&-"
        [ "$output" = "$tool: cannot write to standard output: Bad file descriptor" ]
    done
    run -120 bash -c "pyvm -c 'print(1)' >/dev/full"
    [[ $output == *"No space left on device" ]]
}

@test "a closed pipe ends a stage in silence, and a program with BrokenPipeError" {
    for tool in "${STAGES[@]}"; do
        run bash -c "trap '' PIPE; $tool long.py | head -c 1 >/dev/null"
        [ -z "$output" ]
    done
    run bash -c "pyvm -c 'while True: print(1)' | head -c 1 >/dev/null"
    [[ $output == *BrokenPipeError* ]]
}

@test "with standard error closed, messages do not end up in the output file" {
    run -1 bash -c 'pycomp long.py bad.py -o out 2>&-'
    pycomp long.py | cmp - out
}

@test "a program runs and writes its caches with every standard stream closed" {
    bash -c 'pyvm -c "import long" <&- >&- 2>&-'
    pydis "$CACHE" >/dev/null
}

@test "-o /dev/stdout adds to a file that the shell is appending to" {
    echo first >log
    pyast --source -c second -o /dev/stdout >>log
    [ "$(<log)" = $'first\nsecond' ]
}

@test "a file that reaches the size limit is reported, and replaces nothing" {
    echo old >out
    for tool in "${STAGES[@]}"; do
        run -1 bash -c "ulimit -f 8; $tool long.py -o out"
        [ "$output" = "$tool: cannot write to out: File too large" ]
    done
    (ulimit -f 8 && use_long)
    [[ $(<out) == old && $(find . -type f | wc -l) == 3 ]]
}

@test "a full disk leaves no part of a cache or of an output file" {
    in_own_mounts '
        mkdir __pycache__ && mount -t tmpfs -o size=16k none __pycache__
        pyvm -c "import long; print(long.f7())"
        pycomp long.py -o __pycache__/out || ls __pycache__'
    [ "$output" = $'text 7\npycomp: cannot write to __pycache__/out: No space left on device' ]
}

@test "a cache folder that cannot be written to is no error" {
    in_own_mounts '
        mkdir __pycache__ && mount -t tmpfs -o ro none __pycache__
        pyvm -c "import long; print(long.f7())"'
    [ "$output" = "text 7" ]
    rmdir __pycache__ && touch __pycache__
    use_long
}

@test "a tool that is killed while it writes leaves the old file" {
    echo old >out
    mkfifo never.py
    pytok long.py never.py -o out &
    exec {pipe}>never.py # returns once the tool has written the first file and opened this one
    kill -KILL $!
    wait $! || true
    exec {pipe}>&-
    [ "$(<out)" = old ]
    pyvm -c 'import os; os.open(".", os.O_TMPFILE | os.O_WRONLY)' || skip "files here need names"
    [ "$(echo ./*)" = "./bad.py ./long.py ./never.py ./out" ]
}

@test "a cache that is cut short or damaged anywhere is replaced" {
    echo 'def f(): return "text", 1234' >short.py
    pyvm -c '
import sys, short
path = short.__cached__
whole = open(path, "rb").read()
seal_size = 24
damaged = [whole[:length] for length in range(len(whole) - seal_size)]
damaged += [whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :] for at in range(len(whole))]
for data in damaged:
    with open(path, "wb") as file:
        file.write(data)
    del sys.modules["short"]
    import short
    assert short.f() == ("text", 1234)
    assert open(path, "rb").read().startswith(whole[:-seal_size])'
}

@test "a damaged cache is refused as a program too" {
    use_long
    pyvm "$CACHE"
    sed -i 's/text 1500/text 1501/' "$CACHE"
    for tool in pyvm pydis; do
        run -1 "$tool" "$CACHE"
        [[ $output == *"checksum does not match" ]]
    done
}

@test "a module keeps its code when its cache changes after the import" {
    use_long
    run -0 pyvm -c '
import long
with open(long.__cached__, "r+b") as file:
    file.write(bytes(100_000))
    file.truncate()
print(long.f1(), long.f3000())'
    [ "$output" = "text 1 text 3000" ]
}

@test "many processes can import at once, while others are killed" {
    for round in 1 2 3; do
        rm -rf __pycache__
        for number in {1..8}; do
            timeout -s KILL "0.0$number" pyvm -c 'import long' &>/dev/null &
            pyvm -c 'import long; print(long.f3000())' &>"result.$round.$number" &
        done
        wait
        pydis "$CACHE" >/dev/null
    done
    [ "$(sort result.* | uniq -c | xargs)" = "24 text 3000" ]
}
