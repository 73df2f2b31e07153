#!/usr/bin/env bats
# pyparse: trees, the published grammar, errors, tolerant runs and trees that have been edited.

bats_require_minimum_version 1.5.0

SAMPLES=$BATS_TEST_DIRNAME/syntax
SAMPLE=$SAMPLES/every_rule.txt

repeat() {
    jq -jn --arg text "$1" "\$text * $2"
}

mistype() {
    LC_ALL=C awk -v seed="$1" -v count=300 -v folder="$BATS_TEST_TMPDIR" \
        -f "$SAMPLES/mistype.awk" "$SAMPLE"
    cd "$BATS_TEST_TMPDIR" || return
}

@test "a node with one child is replaced by that child" {
    run -0 pyparse --text -c 'a = -2'
    [ "$output" = "file_input
  simple_stmt
    expr_stmt
      NAME 'a' 1:0
      EQUAL '=' 1:2
      factor
        MINUS '-' 1:4
        NUMBER '2' 1:5
    NEWLINE '' 1:6
  ENDMARKER '' 2:0" ]
}

@test "--full keeps every level of a = 2" {
    run -0 jq -r '[recurse(.children[0]? // empty).type] | join(" ")' \
        < <(pyparse --full --mode single -c 'a = 2')
    [ "$output" = "single_input simple_stmt small_stmt expr_stmt testlist_star_expr test or_test \
and_test not_test comparison expr xor_expr and_expr shift_expr arith_expr term factor power \
atom_expr atom NAME" ]
}

@test "the sample uses every rule of the published grammar, and fits it" {
    run -0 comm -3 <(pyparse --full "$SAMPLE" | grep -o '"type":"[a-z_]*"' | cut -d'"' -f4 | sort -u) \
        <(grep -o '^[a-z_]*:' "$BATS_TEST_DIRNAME/../lib/cst/python.grammar" | tr -d : | sort)
    [ "$(xargs <<<"$output")" = 'eval_input func_type func_type_input single_input typelist' ]
    pyparse --full "$SAMPLE" | pyparse | cmp - <(pyparse "$SAMPLE")
}

@test "comments and blank lines join the next leaf's prefix" {
    run -0 jq -c '[.. | .prefix? // empty]' < <(pyparse -c $'# a\n\nb  # c\n# d')
    [ "$output" = '["# a\n\n","  # c","# d"]' ]
}

@test "a number that is one only before else goes through the pipes" {
    run -0 --separate-stderr bash -c "pytok -c 'print(1 if 02else 3)' | pyparse | pyast | pycomp | pyvm"
    [ "$output" = 1 ]
}

@test "--mode chooses the root, and what is accepted" {
    [ "$(pyparse --mode eval -c 'a, b' | jq -r .type)" = eval_input ]
    run -1 pyparse --check --mode eval -c 'a = 1'
    run -1 pyparse --check --mode single -c $'a\nb'
    [[ $output == *'multiple statements'* ]]
}

@test "an error is shown with its line and carets" {
    run -1 pyparse --check -c 'print(é, first second)'
    [ "$output" = '  File "<string>", line 1
    print(é, first second)
             ^^^^^^^^^^^^
SyntaxError: invalid syntax. Perhaps you forgot a comma?' ]
}

@test "errors have the class, message and place that CPython gave" {
    cd "$BATS_TEST_TMPDIR"
    number=1000
    while IFS= read -r -d '' source; do
        printf %s "$source" >"$number.py"
        number=$((number + 1))
    done < <(jq -j '.[0] + "\u0000"' "$SAMPLES/errors.jsonl")
    pyast ./*.py 2>/dev/null | jq -c '[.type, .message, .line, .column]' |
        diff - <(jq -c '.[1:]' "$SAMPLES/errors.jsonl")
}

@test "--tolerant reports every error, and parses the lines between them" {
    source=$'a = (1,\ndef f(b)\n    c = 1 +\n    return c\nelse: d\nif e:\nf = "g'
    run -1 --separate-stderr pyparse --tolerant -c "$source"
    # shellcheck disable=SC2154 # set by run
    [ "$(grep -o 'line [0-9]*$' <<<"$stderr" | xargs)" = \
        'line 1 line 2 line 3 line 5 line 7 line 6 line 7' ]
    [ "$(jq '[.. | select(.type? == "return_stmt")] | length' <<<"$output")" = 1 ]
    [ "$(pyparse --source <<<"$output")" = "$source" ]
}

@test "a tree with errors goes no further" {
    run -1 pyast < <(pyparse --tolerant -c 'a +' 2>/dev/null)
    [[ $output == *'invalid syntax'* ]]
    run -1 pyast < <(pyparse -c a | jq '.children[0].type = "error"')
    [[ $output == *'has an error node'* ]]
}

@test "property: mistyped source survives a tolerant pipe byte for byte" {
    mistype 1
    { pytok --tolerant ./*.py | pyparse --tolerant --full | pyparse --source; } 2>/dev/null |
        cmp - <(cat ./*.py)
}

@test "property: the pipes accept what one process accepts, and give the same tree" {
    mistype 2
    { pytok ./*.py | pyparse | pyast; } 2>/dev/null | grep -v '"error/1"' >piped
    pyast ./*.py 2>/dev/null | grep -v '"error/1"' | cmp - piped
    (($(wc -l <piped) > 5))
}

@test "a leaf can be renamed, and the comments stay" {
    run -0 pyparse --source < <(pyparse -c 'old = old  # old' |
        jq '(.. | select(.string? == "old").string) = "newer"')
    [ "$output" = 'newer = newer  # old' ]
}

@test "a node that its rule does not allow is refused, with its path" {
    edit() {
        pyparse -c 'a + b' | jq ".children[0].children[0] |= ($1)" | pyast --text
    }
    run -1 edit '.children[1] += {type: "STAR", string: "*"}'
    [[ $output == *".children[0].children[0].children[1]: arith_expr cannot have '*' here"* ]]
    run -1 edit 'del(.children[2])'
    [[ $output == *'arith_expr ends too early: expected term'* ]]
    run -1 edit '.type = "sum"'
    [[ $output == *'.children[0].children[0].type: the grammar has no rule "sum"'* ]]
    run -1 edit '.children = []'
    [[ $output == *'at least one child'* ]]
    run -1 edit '.children[0] = null'
    [[ $output == *'expected a token, not null'* ]]
}

@test "an edit that fits the grammar is still held to Python's other rules" {
    run -1 pyast < <(pyparse -c 'a = 1' | jq '.children[0].children[0].children |= reverse')
    [[ $output == *'cannot assign to literal'* ]]
}

@test "long chains and large literals are parsed" {
    { echo 'if a: b'; repeat $'elif a: b\n' 5000; } | pyparse --check
    { repeat 'a + ' 100000; echo a; } | pyparse --check
    { echo '['; repeat '1,' 1000000; echo ']'; } | pyparse --check
}

@test "nesting past the limits is refused" {
    { repeat '(' 200; repeat ')' 200; } | pyparse --check
    run -1 pyparse --check < <(repeat '(' 201)
    [[ $output == *'too many nested parentheses'* ]]
    for prefix in - 'not ' 'lambda: ' 'a ** ' 'a if b else '; do
        run -1 pyparse --check < <(repeat "$prefix" 100000; echo a)
        [[ $output == *'too complex to parse'* ]]
    done
    run -1 pyparse --check < <(for depth in {1..101}; do printf "if a:\n%${depth}s"; done; echo a)
    [[ $output == *'too many levels of indentation'* ]]
}

@test "an error deep in brackets is explained without exponential work" {
    for opening in '(' '[*' 'f(' '{a: 1, ' 'a[' '(lambda a=' 'f(a=b + '; do
        run -1 pyparse --check < <(repeat "$opening" 150; echo 'a b c')
        [[ $output == *SyntaxError* ]]
        run -1 timeout 60 pyparse --check < <(repeat "$opening" 150; echo 'a, b = c =')
        [[ $output == *SyntaxError* ]]
    done
}

@test "--dot is a graph that Graphviz accepts, whatever the strings hold" {
    pyparse --dot -c 'a = "\" ]; \N{BULLET} <b>"' | dot -Tsvg | grep -qF '\N{BULLET} &lt;b&gt;'
}

@test "brackets left open by errors do not count towards the limit when tokens are read" {
    source=$(repeat $'(]\nf(\npass\n' 250)
    run -1 pyparse --tolerant --check < <(pytok --tolerant -c "$source" 2>/dev/null)
    [[ $output != *'too many nested'* ]]
}

@test "a tolerant tree with no tokens reads back" {
    [ "$(pyparse --tolerant --mode eval -c '# a' 2>/dev/null | pyparse --source)" = '# a' ]
}
