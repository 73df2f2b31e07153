#!/usr/bin/env bats
# Building and installing from the committed sources, away from the checkout.

load ../installed

CHECKOUT=$BATS_TEST_DIRNAME/../..

# The sources and the build are gone before the installed copy is tried.
install_from() {
    CCACHE_BASEDIR=$1 make -s -C "$1" -j"$(nproc)" MODE=release install PREFIX="$BATS_TEST_TMPDIR/prefix"
    rm -rf "$1"
    check_installed "$BATS_TEST_TMPDIR/prefix"
}

setup() {
    STDLIB=$(<"$BUILD/library-copied")
    export STDLIB
    unset BUILD
}

@test "the archive from make dist installs" {
    make -s -C "$CHECKOUT" dist BUILD="$BATS_TEST_TMPDIR/dist"
    mkdir "$BATS_TEST_TMPDIR/sources"
    tar -xf "$BATS_TEST_TMPDIR"/dist/pyvm-*.tar.gz -C "$BATS_TEST_TMPDIR/sources" --strip-components 1
    install_from "$BATS_TEST_TMPDIR/sources"
}

@test "a clone installs" {
    git clone --quiet "file://$(realpath "$CHECKOUT")" "$BATS_TEST_TMPDIR/sources"
    install_from "$BATS_TEST_TMPDIR/sources"
}
