#!/usr/bin/env bats
# pydis, and assembling its JSON. The listings in tests/listings were recorded from CPython's dis.

bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_TEST_DIRNAME"/listings/* .
}

# Runs the program after an edit of its code/1.
edited() {
    pydis --json -c "$1" | jq "$2" | pycomp | pyvm
}

@test "the listing is the one that dis gave" {
    pydis sample.py | diff sample.txt -
    pycomp sample.py | pydis --caches --offsets | diff sample-caches.txt -
}

@test "--bytes shows the raw bytes of a function with an if and two returns" {
    run -0 bash -c 'pydis --bytes sample.py | sed -n "/object sign.*:$/,/object Box.*:$/p"'
    [[ $(grep -oE '\b[0-9a-f]{2} [0-9a-f]{2}   [A-Z_]+' <<<"$output" | xargs) == "95 00 RESUME \
55 00 LOAD_FAST 53 01 LOAD_CONST 3a 12 COMPARE_OP 61 01 POP_JUMP_IF_FALSE 67 02 RETURN_CONST \
67 03 RETURN_CONST" ]]
}

@test "--positions shows where each instruction came from" {
    [[ $(pydis --positions -c 'z = x + y') == *"1:4-1:9 "*BINARY_OP* ]]
}

@test "a module with 70,000 names and constants is listed, assembled and run" {
    { seq 70000 | sed 's/.*/n& = &.5/' && echo 'print(n1, n70000)'; } >wide.py
    pycomp wide.py >wide.pyc
    pydis wide.pyc | grep -q 'STORE_NAME  *69999 (n70000)'
    pydis --json wide.pyc | pycomp | cmp - wide.pyc
    [[ $(pyvm wide.pyc) == "1.5 70000.5" ]]
}

@test "property: code/1 gives back the same bytes, also after jq" {
    pycomp sample.py "$BATS_TEST_DIRNAME"/benchmarks/*/*.py >all.pyc
    pydis --json all.pyc | pycomp | cmp - all.pyc
    pycomp -c 'x = 1e999 - 1e999, -0.0, -0j, 2**64, 1.0, "\0", b"", a in {1, (2,)}' >odd.pyc
    pydis --json odd.pyc | jq -S . | pycomp | cmp - odd.pyc
}

@test "jumps widen when instructions are put in their way" {
    run -0 edited 'for n in (1, 2): print(n)' \
        '.instructions |= (.[:5] + [range(70000) | {op: "NOP"}] + .[5:])'
    [[ $output == $'1\n2' ]]
}

@test "the stack grows to what the edited instructions need" {
    run -0 edited 'print(1)' '.instructions |= .[:3] + [range(40) | {op: "LOAD_CONST", arg: 0}]
        + [{op: "BUILD_TUPLE", arg: 40}, {op: "GET_LEN"}, {op: "SWAP", arg: 2}, {op: "POP_TOP"}] + .[4:]'
    [[ $output == 40 ]]
}

@test "a bad edit is refused with its path" {
    while IFS='#' read -r edit message; do
        run -1 edited 'if print: print(1)' "$edit"
        [[ $output == *"$message"* ]]
    done <<'END'
.instructions[1].op = "LOAD"#.instructions[1].op: expected the name of an instruction
.instructions[1].arg = 9#.instructions[1].arg: is beyond the end of "names"
del(.instructions[1].arg)#.instructions[1]: LOAD_NAME has no "arg"
.instructions[3].target = "L9"#.instructions[3].target: no instruction has the label "L9"
.instructions[3].op = "JUMP_BACKWARD"#can only jump backward
.instructions[-1] += {op: "NOP"}#the last must return, raise or jump
.consts[0] = {bytes: "f"}#.consts[0].bytes: expected pairs
.flags = ["FAST"]#.flags[0]: expected the name of a flag
.argcount = 1#more arguments than "locals"
END
}

@test "property: a damaged .pyc gives a listing or an error, never a crash" {
    pycomp sample.py >sample.pyc
    size=$(stat -c %s sample.pyc)
    RANDOM=1
    for round in {1..60}; do
        cp sample.pyc "damaged$round"
        printf -v byte '\\x%02x' $((RANDOM % 256))
        place=$((16 + RANDOM % (size - 16)))
        printf %b "$byte" | dd of="damaged$round" bs=1 seek="$place" conv=notrunc status=none
    done
    for view in --text --json --dot; do
        run pydis "$view" -o listing damaged*
        ((status <= 1))
    done
}

@test "a small .pyc cannot stand for an enormous constant" {
    {
        pycomp -c pass | head -c 16
        printf '(\x29\0\0\0\xa9\0'
        for number in {0..39}; do
            printf -v reference 'r\\x%02x\\0\\0\\0' "$number"
            printf %b "\\xa9\\x02$reference$reference"
        done
    } >doubling.pyc
    run -1 pydis doubling.pyc
    [[ $output == *"too many values"* ]]
}

@test "--dot has a box for each block, and keeps strings as text" {
    pydis --dot sample.py | dot -Tsvg >/dev/null
    pydis --dot -c 'x = "\"]; a -> b &amp; \\l" if y else 0' >flow.dot
    [[ $(dot -Tplain flow.dot | cut -d' ' -f1 | grep -c '^node') == 3 ]]
    dot -Tsvg flow.dot | grep -qF '&amp;amp; \\l'
}
