#!/usr/bin/env bats
# pyast: what it makes of source. Literals, names, positions and warnings.

bats_require_minimum_version 1.5.0

SAMPLE=$BATS_TEST_DIRNAME/syntax/every_rule.txt

value_of() {
    pyast --mode eval -c "$1" | jq -c .body.value
}

@test "every rule gives the tree and positions that CPython gave" {
    pyast --text --positions "$SAMPLE" | sed 's/^ *//' | diff - "${SAMPLE%.txt}.ast"
}

@test "the tree is the same from tokens, and from both forms of the concrete tree" {
    pytok "$SAMPLE" | pyast | cmp - <(pyast "$SAMPLE")
    pyparse "$SAMPLE" | pyast | cmp - <(pyast "$SAMPLE")
    pyparse --full "$SAMPLE" | pyast | cmp - <(pyast "$SAMPLE")
}

@test "positions follow an edit of the concrete tree" {
    run -0 jq -c '.body[0].value | [.lineno, .col_offset]' < <(pyparse -c 'a = b' |
        jq '(.. | select(.string? == "a")) += {string: "é", prefix: "# new\n"}' | pyast)
    [ "$output" = '[2,5]' ]
}

@test "names are normalized to NFKC" {
    [ "$(pyast --mode eval -c 'ﬁｎ' | jq -r .body.id)" = fin ]
    run -1 pyast --text -c 'Ｎone'
    [[ $output == *"can't represent 'None'"* ]]
}

@test "escapes are undone" {
    [ "$(value_of '"\x41\101\u00e9\N{DIGIT ONE}\t" r"\t"')" = '"AAé1\t\\t"' ]
    [ "$(value_of '"\ud800"')" = '{"codepoints":[55296]}' ]
    [ "$(value_of 'b"\xff\0"')" = '{"bytes":"ff00"}' ]
}

@test "a self-documenting field shows its text without comments" {
    run -0 jq -c '.body.values[0].value' < <(pyast --mode eval -c $'f"{\'#\' # note\r\n= }"')
    [ "$output" = "\"'#' \\n= \"" ]
}

@test "doubtful source gets Python's warnings, and is still accepted" {
    run -0 --separate-stderr pyast -c $'a = """\n\\d\\e"""\nb = "\\777"\nc = 1if a else b'
    # shellcheck disable=SC2154 # set by run
    [ "$(grep SyntaxWarning <<<"$stderr" | sort)" = \
        "<string>:2: SyntaxWarning: invalid escape sequence '\\d'
<string>:3: SyntaxWarning: invalid octal escape sequence '\\777'
<string>:4: SyntaxWarning: invalid decimal literal" ]
}

@test "a decimal literal has Python's limit on digits" {
    value_of "$(jq -jn '"1" * 4300')" | grep -q '^{"int":"1111'
    run -1 pyast --text -c "$(jq -jn '"1" * 4301')"
    [[ $output == *'Exceeds the limit (4300 digits)'* ]]
}
