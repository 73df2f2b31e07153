#!/usr/bin/env bats
# The manual: its `console` blocks must print what they show, and what it names must exist.

bats_require_minimum_version 1.5.0

ROOT=$(realpath "$BATS_TEST_DIRNAME/..")
PAGES=("$ROOT"/README.md "$ROOT"/docs/*.md "$ROOT"/*/README.md)

# In a block, "$ " starts a command, and "> " goes on with it until its output has begun.
split_session() {
    awk '
        /^```/ { inside = $0 == "```console"; next }
        !inside { next }
        /^\$ / { typing = 1; print substr($0, 3) > "commands"; next }
        typing && /^>( |$)/ { print substr($0, 3) > "commands"; next }
        { typing = 0; print > "expected" }
    ' "$1"
}

check_page() {
    split_session "$1"
    LC_ALL=C.UTF-8 bash commands >actual 2>&1 </dev/null || true
    diff --unified=1 --label "$1" expected actual
}

# As GitHub makes them from headings.
anchors() {
    sed -n 's/^#\+ //p' "$1" | tr -d '`:,.' | tr 'A-Z ' a-z-
}

complain() {
    echo "$1"
    false
}

@test "every example prints what it shows" {
    for page in "${PAGES[@]}"; do
        grep -q '^```console' "$page" || continue
        [[ $(uname -m) == x86_64 ]] || ! grep -qE 'compiled at|inlined in' "$page" || continue
        mkdir "$BATS_TEST_TMPDIR/${page##*/}"
        (cd "$BATS_TEST_TMPDIR/${page##*/}" && check_page "$page")
    done
}

@test "every link leads to a file, and to a heading in it" {
    for page in "${PAGES[@]}"; do
        while IFS='#' read -r file heading; do
            target=${file:+${page%/*}/$file}
            [[ -e ${target:=$page} ]] || complain "$page: there is no $file"
            [[ -z $heading ]] || anchors "$target" | grep -qxF -- "$heading" ||
                complain "$page: there is no $file#$heading"
        done < <(grep -oP '\]\(\K[^):]+(?=\))' "$page")
    done
}

@test "every file and folder that a page names exists" {
    cd "$ROOT"
    # shellcheck disable=SC2016 # these are Markdown's quotes
    grep -ohP '`\K(lib|py[a-z]+|tests|docs|interp|jit|objects|modules)/[a-z_/.-]*(?=`)' "${PAGES[@]}" | while read -r path; do
        [[ -e $path || -e pyvm/$path || $path == lib/pyvm ]] || complain "there is no $path"
    done
}

@test "the README lists every page" {
    for page in "$ROOT"/docs/*.md; do
        grep -qF "(docs/${page##*/})" "$ROOT/README.md" || complain "$page is not listed"
    done
}

@test "the manual and --help have the same long options" {
    tools=$(for tool in pytok pyparse pyast pycomp pydis pyvm; do "$tool" --help; done |
        grep -oP '^ +(-., )?\K--[a-z-]+' | sort -u)
    manual=$(grep -ohP '`\K--[a-z][a-z-]+' "$ROOT"/docs/{tools,inspecting}.md | sort -u)
    diff <(echo "$tools") <(echo "$manual")
}
