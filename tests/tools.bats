#!/usr/bin/env bats
# What all the front-end tools share: usage, telling inputs apart, error records and output.

bats_require_minimum_version 1.5.0

TOOLS=(pytok pyparse pyast pycomp pydis)

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    echo 'print("one")' >one.py
    echo 'print("two")' >two.py
    echo 'x = = 1' >bad.py
}

on_terminal() {
    TERM=xterm script --quiet --return --command "$1" /dev/null </dev/null
}

@test "every tool has help with examples, and all have one version" {
    version=$(pyvm --version | sed 's/.*pyvm \(.*\))/\1/')
    for tool in "${TOOLS[@]}"; do
        [[ $("$tool" --help) == *"Examples:"*"$tool"* ]]
        [[ $("$tool" --version) == "$tool $version "* ]]
    done
}

@test "bad usage has status 2, and says what was wrong" {
    run -2 pyast --nonsense
    [[ $output == *"unknown option --nonsense"* ]]
    run -2 pyast --mode loop one.py
    [[ $output == *"exec|eval|single"* ]]
    run -2 pyast -o
    [[ $output == *"a value must follow -o"* ]]
    run -2 pyast --text --dot one.py
    run -2 pyast -c pass one.py
}

@test "a tool takes the output of any earlier stage, or its own" {
    pycomp one.py >expected.pyc
    for stage in pytok pyparse pyast pycomp "pydis --json"; do
        $stage one.py | pycomp | cmp - expected.pyc
        [[ $($stage one.py | pyvm) == one ]]
    done
}

@test "a tool refuses the output of a later stage" {
    run -1 bash -c 'pyast one.py | pyparse'
    [[ $output == *'cannot read "ast/1"'* ]]
    run -1 bash -c 'pycomp one.py | pyast'
    [[ $output == *"later stage"* ]]
}

@test "JSON may be indented, sorted, and saved with CRLF and a BOM" {
    for stage in pytok pyparse pyast "pydis --json"; do
        { printf '\xef\xbb\xbf' && $stage one.py | jq -S . | sed 's/$/\r/'; } >saved.json
        pycomp saved.json | cmp - <(pycomp one.py)
    done
}

@test "a .py file is source whatever it holds, and so is a dict that is none of ours" {
    echo '{"format": "ast/1"}' >dict.py
    [[ $(pyast --source dict.py) == "{'format': 'ast/1'}" ]]
    [[ $(echo '{"a": 1}' | pyast --source) == "{'a': 1}" ]]
    [[ $(echo '{"a": print("ran")}' | pyvm) == ran ]]
}

@test "a .json file that is empty, or starts with a comment, is not taken for source" {
    touch empty.json
    { echo '// exported' && pyast one.py; } >noted.json
    for file in empty.json noted.json; do
        run -1 --separate-stderr pyvm "$file"
        [[ ${stderr:?} == "pyvm: $file: invalid JSON on line 1"* ]]
    done
}

@test "a number in JSON that should be whole is refused for what it is" {
    run -1 bash -c "pyast one.py | sed 's/\"lineno\":1/&.0/' | pydis"
    [[ $output == *"lineno: expected an integer, not a number with a fraction"* ]]
}

@test "a slip with jq does not pass as Python" {
    for slip in '.body[0]' '.body' 'del(.format)' '.nothing' 'empty'; do
        pyast one.py | jq "$slip" >piece
        run -1 --separate-stderr pycomp <piece
        [[ $output == '{"format":"error/1"'* ]]
    done
    run -1 bash -c 'pytok one.py | tail -n +2 | pyvm'
    [[ $output == *'no "format" key'* ]]
}

@test "output that was cut short anywhere runs nothing" {
    for stage in pytok pyast pycomp; do
        $stage one.py >whole
        size=$(stat -c %s whole)
        for ((cut = 12; cut < size - 1; cut += size / 9)); do
            head -c "$cut" whole >part
            run -1 --separate-stderr pyvm <part
            [[ -z $output ]]
        done
    done
}

@test "a .pyc of another version is named as such" {
    { printf '\xa7\x0d\r\n' && pycomp one.py | tail -c +5; } >old.pyc
    run -1 pydis old.pyc
    [[ $output == *"not a .pyc of Python 3.13"* ]]
}

@test "a bad file is reported once, and the others still go through every stage" {
    run -1 --separate-stderr bash -c 'pytok one.py bad.py absent.py two.py | pyparse | pyast | pycomp | pydis --json'
    [[ $(jq -r '"\(.format) \(.file)"' <<<"$output" | xargs) == \
        "code/1 one.py error/1 bad.py error/1 absent.py code/1 two.py" ]]
    # shellcheck disable=SC2154 # run sets it
    [[ $(grep -c -e SyntaxError -e 'No such file' <<<"$stderr") == 2 ]]
}

@test "pyvm runs nothing after an earlier failure, or when given two programs" {
    run -1 bash -c 'pycomp one.py bad.py 2>/dev/null | pyvm'
    [[ -z $output ]]
    run -1 bash -c 'pycomp one.py two.py | pyvm'
    [[ $output == *"more than one program" ]]
}

@test "a warning has its line, and does not stop the tool" {
    printf 'pass\r\n  \r\nif 1:\r\n    x = "\\d"\r\n' >warned.py
    run -0 --separate-stderr pyast warned.py
    [[ $stderr == "warned.py:4: SyntaxWarning: invalid escape sequence '\\d'"$'\n  x = "\\d"' ]]
}

@test "an error in a piped tree quotes the line from the recorded file" {
    printf 'pass\nreturn 1\n' >outside.py
    run -1 bash -c 'pyast outside.py | pycomp >/dev/null'
    [[ ${lines[1]} == "    return 1" && ${lines[2]} == "    ^^^^^^^^" ]]
}

@test "-o may name the input, keeps the file's mode, and follows a link" {
    chmod 750 one.py
    ln -s one.py link.py
    pyast --source -o link.py one.py
    [[ $(<one.py) == "print('one')" && -L link.py && $(stat -c %a one.py) == 750 ]]
}

@test "-o leaves the file as it was when the input is bad" {
    run -1 pyast --source -o one.py bad.py
    [[ $(<one.py) == 'print("one")' && $(echo ./*) == "./bad.py ./one.py ./two.py" ]]
}

@test "a terminal gets indented trees and colour, but never binary" {
    [[ $(on_terminal 'pyast one.py' | wc -l) -gt 10 ]]
    [[ $(on_terminal 'env -u NO_COLOR pydis one.py') == *$'\e['* ]]
    [[ $(on_terminal 'NO_COLOR=1 pydis one.py') != *$'\e['* ]]
    run -2 on_terminal 'pycomp one.py'
    [[ $output == *"will not write binary"* ]]
}

@test "any file name gives valid JSON" {
    name=$'q"uo\\te\n\xff.py'
    cp one.py "$name"
    for stage in pytok pyparse pyast "pydis --json"; do
        [[ $($stage "$name" | jq -r '.file // empty') == $'q"uo\\te\n\xef\xbf\xbd'*.py ]]
    done
}

@test "a tree too deep for JSON points to the route that works" {
    printf 'x = 1%s\n' "$(printf ' + x%.0s' {1..2100})" >deep.py
    run -1 bash -c 'pyast deep.py | pycomp >/dev/null'
    [[ $output == *"give the source straight to"* ]]
    printf '{"format": "ast/1", "body": %s' "$(printf '[%.0s' {1..2100})" >deep.json
    run -1 pycomp deep.json
    [[ $output == *"give this tool the source"* ]]
    pycomp deep.py >/dev/null
}
