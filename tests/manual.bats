#!/usr/bin/env bats
# The `console` blocks of the manual are run, and must print what they show.

bats_require_minimum_version 1.5.0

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
    cd "$BATS_TEST_TMPDIR" || return
    split_session "$BATS_TEST_DIRNAME/../$1"
    LC_ALL=C.UTF-8 bash commands >actual 2>&1 </dev/null || true
    diff expected actual
}

@test "the README's examples print what they show" {
    check_page README.md
}

@test "the cookbook's recipes print what they show" {
    check_page docs/cookbook.md
}

@test "the examples of the tools print what they show" {
    check_page docs/tools.md
}

@test "the examples of the formats print what they show" {
    check_page docs/formats.md
}

@test "the examples of the views print what they show" {
    check_page docs/inspecting.md
}

@test "the examples of the architecture print what they show" {
    check_page docs/architecture.md
}

@test "every option of a front-end tool is in the manual" {
    for tool in pytok pyparse pyast pycomp pydis; do
        for option in $("$tool" --help | grep -oE '^ +(-., )?--[a-z-]+' | grep -oE -- '--.*'); do
            grep -q -- "\`$option" "$BATS_TEST_DIRNAME/../docs/tools.md" || {
                echo "$tool $option"
                false
            }
        done
    done
}
