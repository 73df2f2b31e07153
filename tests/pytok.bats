#!/usr/bin/env bats
# pytok: tokens, source as people save it, and token streams that have been edited.

bats_require_minimum_version 1.5.0

SAMPLE=$BATS_TEST_DIRNAME/syntax/every_rule.txt

types() {
    jq -r 'select(.type).type' | xargs
}

# Prints the file's string constants, after checking that the tools give its bytes back.
strings_of() {
    pytok "$1" | pytok --source | cmp - "$1"
    pytok "$1" | pyparse | pyparse --source | cmp - "$1"
    pytok "$1" | pyparse | pyast | jq -c '[.. | select(._type? == "Constant").value]'
}

@test "pytok writes a header and a token on each line" {
    run -0 pytok <<<'a = 2'
    [ "$output" = '{"format":"tokens/1","file":"<stdin>","encoding":"utf-8"}
{"type":"NAME","string":"a","start":[1,0],"end":[1,1]}
{"type":"EQUAL","string":"=","start":[1,2],"end":[1,3],"prefix":" "}
{"type":"NUMBER","string":"2","start":[1,4],"end":[1,5],"prefix":" "}
{"type":"NEWLINE","string":"\n","start":[1,5],"end":[1,6]}
{"type":"ENDMARKER","string":"","start":[2,0],"end":[2,0]}' ]
}

@test "pytok --text matches what tokenize printed for every rule" {
    pytok --text "$SAMPLE" | sed 's/ *$//' | diff - "${SAMPLE%.txt}.tokens"
}

@test "pytok reads its own output and works the positions out again" {
    pytok "$SAMPLE" | jq -S 'del(.start, .end)' | pytok | cmp - <(pytok "$SAMPLE")
}

@test "pytok -H names the file on every token" {
    [ "$(pytok -H -c 'a' | jq -r .file | uniq -c | xargs)" = '4 <string>' ]
}

@test "an empty file has only an ENDMARKER" {
    [ "$(pytok </dev/null | types)" = ENDMARKER ]
}

@test "every kind of line end means the same, and comes back as it was" {
    cd "$BATS_TEST_TMPDIR"
    for end in '\n' '\r\n' '\r'; do
        printf '%b' "if 1:$end\t'''a${end}b''' \\\\$end 'c\\\\${end}d'$end\f$end# last" >t.py
        [ "$(strings_of t.py)" = '[1,"a\nbcd"]' ]
    done
}

@test "a BOM is recorded and restored" {
    cd "$BATS_TEST_TMPDIR"
    printf '\xef\xbb\xbf"\xc3\xa9"' >t.py
    [ "$(strings_of t.py)" = '["é"]' ]
    [ "$(pytok t.py | jq -s '.[0].bom')" = true ]
}

@test "coding lines choose the encoding" {
    cd "$BATS_TEST_TMPDIR"
    printf '# -*- coding: latin-1 -*-\n"\xe9"\n' >latin.py
    printf '#!/bin/python\n# vim: fileencoding=cp1252\n"\x80"\n' >windows.py
    printf '# coding: shift_jis\n"\x95\x5c\\t"\n' >japanese.py
    printf '# coding=koi8-r\n"\xd1"\n' >russian.py
    [ "$(strings_of latin.py)" = '["é"]' ]
    [ "$(strings_of windows.py)" = '["€"]' ]
    [ "$(strings_of japanese.py)" = '["表\t"]' ]
    [ "$(strings_of russian.py)" = '["я"]' ]
}

@test "bytes that are not source get a message that names the cause" {
    run -1 pytok < <(printf '\xff\xfea\0=\0')
    [[ $output == *UTF-16* ]]
    run -1 pytok < <(printf 'a\nb\0\n')
    [[ $output == *'line 2'*'cannot contain null bytes'* ]]
    run -1 pytok < <(printf 'a\n"\xe9"\n')
    [[ $output == *"Non-UTF-8 code starting with '\\xe9'"*'on line 2'* ]]
    run -1 pytok <<<'# coding: klingon'
    [[ $output == *'unknown encoding: klingon'* ]]
    run -1 pytok < <(printf '\xef\xbb\xbf# coding: latin-1\n')
    [[ $output == *'with BOM'* ]]
}

@test "pytok --tolerant marks each bad token and goes on" {
    run -1 --separate-stderr pytok --tolerant -c $'a = 0777\nb = "c\nd'
    [ "$(types <<<"$output")" = \
        'NAME EQUAL ERRORTOKEN NEWLINE NAME EQUAL ERRORTOKEN NEWLINE NAME NEWLINE ENDMARKER' ]
    # shellcheck disable=SC2154 # set by run
    [[ $stderr == *'leading zeros'*'unterminated string'* ]]
}

@test "a token whose string is not of its type is refused, with its path" {
    for edit in '.[1].string = "a b"' '.[1].type = "NUMBER"' '.[1].type = "STRING"' \
        '.[1] += {type: "PLUS", string: "-"}' '.[1] += {type: "NUMBER", string: "1x"}'; do
        run -1 pyparse --check < <(pytok -c a | jq -s "$edit | .[]")
        [[ $output == *'.[1].string: '*' is not a token of type '* ]]
    done
}

@test "code cannot hide in a prefix" {
    run -1 pytok < <(pytok -c a | jq -s '.[1].prefix = "b = " | .[]')
    [[ $output == *'.[1].prefix: '* ]]
}

@test "a stream that was cut short is refused" {
    run -1 pyparse --check < <(pytok -c $'a\nb' | head -3)
    [[ $output == *'without an ENDMARKER'* ]]
}

@test "--source refuses a character that the encoding lacks" {
    run -1 pytok --source < <(pytok -c $'# coding: ascii\na' | sed 's/"a"/"é"/')
    [[ $output == *'cannot be written in ascii'* ]]
}
