#!/usr/bin/env bats
# Installing what has been built.

bats_require_minimum_version 1.5.0
load installed

# The tools are not built again, whatever mode they were built in.
make_here() {
    local build=${BUILD:-$BATS_TEST_DIRNAME/../build} tool old=()
    for tool in pytok pyparse pyast pycomp pydis pyvm; do old+=(-o "$build/bin/$tool"); done
    make -s -C "$BATS_TEST_DIRNAME/.." BUILD="$build" -o all "${old[@]}" "$@"
}

setup_file() {
    export ROOT=$BATS_FILE_TMPDIR/moved\ here
    make_here install PREFIX=/opt/first DESTDIR="$BATS_FILE_TMPDIR"
    mv "$BATS_FILE_TMPDIR/opt/first" "$ROOT"
}

@test "an installed tree runs programs after it has been moved" {
    check_installed "$ROOT"
}

@test "its import caches are still valid" {
    touch "$BATS_TEST_TMPDIR/before"
    env -i "$ROOT/bin/pyvm" -c 'import argparse'
    [[ -f $ROOT/lib/pyvm/lib/python3.13/__pycache__/argparse.pyvm-313.pyc ]]
    [[ -z $(find "$ROOT" -name '*.pyc' -newer "$BATS_TEST_TMPDIR/before") ]]
}

@test "each manual page formats cleanly, and has the options of --help" {
    for tool in pytok pyparse pyast pycomp pydis pyvm; do
        run -0 --separate-stderr env MANWIDTH=200 man --warnings -l "$ROOT/share/man/man1/$tool.1"
        # shellcheck disable=SC2154 # run sets it
        [[ -z $stderr && $output == *NAME*"$tool"*OPTIONS*--version*EXAMPLES* ]]
    done
}

@test "bash completes options and their choices" {
    # shellcheck disable=SC1091 # it is generated
    source "$ROOT/share/bash-completion/completions/pyast"
    _pyast pyast --s pyast
    [[ ${COMPREPLY[*]} == --source ]]
    _pyast pyast e --mode
    [[ ${COMPREPLY[*]} == "exec eval" ]]
}

@test "zsh is given each option with its help" {
    # shellcheck disable=SC2016 # zsh expands them
    run -0 zsh -fc '_arguments() { print -rl -- $@ }; source $0' "$ROOT/share/zsh/site-functions/_pydis"
    [[ $output == *"--bytes[list each instruction's raw bytes]"* ]]
    [[ $output == *":value:(exec eval single)"* ]]
}

@test "the Debian package holds a working tree, and names its dependencies" {
    command -v dpkg-deb || skip "this is not a Debian system"
    package=$(make_here deb | sed -n "s/^dpkg-deb: .* in '\(.*\)'\.$/\1/p")
    [[ $(dpkg-deb --field "$package" Depends) == *libc6* ]]
    dpkg-deb --extract "$package" "$BATS_TEST_TMPDIR/root"
    check_installed "$BATS_TEST_TMPDIR/root/usr"
}

@test "uninstalling removes our files and no others" {
    touch "$ROOT/bin/other"
    make_here uninstall PREFIX="$ROOT"
    [[ $(find "$ROOT" ! -type d) == "$ROOT/bin/other" ]]
}
