#!/usr/bin/env bats
# Finding the standard library and system packages, on machines that the tests make up.

bats_require_minimum_version 1.5.0

SCRIPTS=$BATS_TEST_DIRNAME/../lib/make

# The machine has the usual commands, and no Python or package manager.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir home bin
    for command in awk bash cat cp curl dirname env grep gzip mkdir mktemp mv readlink realpath rm \
        sha256sum sort tar; do
        ln -s "$(type -P "$command")" bin
    done
}

on_machine() {
    env -i HOME="$PWD/home" PATH="$PWD/bin" "$@"
}

# make_library FOLDER MARK
make_library() {
    mkdir -p "$1"/{_pyrepl,test,site-packages,lib-dynload,json/__pycache__,unittest/test}
    echo "$2" >"$1/os.py"
}

copy_library() {
    on_machine "$@" "$SCRIPTS/library.sh" --fetch copy stamp
}

fake_command() {
    printf '#!/bin/bash\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

@test "STDLIB comes first, and only the pure library is copied" {
    make_library given given
    make_library home/.pyenv/versions/3.13.1/lib/python3.13 pyenv
    copy_library STDLIB=given
    [[ $(<copy/os.py) == given ]]
    [[ $(cd copy && echo ./* ./*/*) == "./_pyrepl ./json ./os.py ./unittest ./unittest/test" ]]
}

@test "a STDLIB of another version is refused" {
    make_library given given
    touch given/annotationlib.py
    run -1 copy_library STDLIB=given
    [[ $output == *"not the standard library of Python 3.13"* ]]
}

@test "an installed library is found: on the PATH, then pyenv's newest, then uv's" {
    make_library home/.local/share/uv/python/cpython-3.13.2-linux/lib/python3.13 uv
    copy_library
    [[ $(<copy/os.py) == uv ]]
    make_library home/.pyenv/versions/3.13.9/lib/python3.13 older
    make_library home/.pyenv/versions/3.13.10/lib/python3.13 newer
    copy_library
    [[ $(<copy/os.py) == newer ]]
    make_library lib/python3.13 path
    fake_command python3.13 'exit 1'
    copy_library
    [[ $(<copy/os.py) == path ]]
}

@test "conda-forge is asked when nothing is installed, but only with --fetch" {
    make_library packaged conda
    fake_command micromamba "mkdir -p \$5/lib && cp -r $PWD/packaged \$5/lib/python3.13"
    run -0 on_machine "$SCRIPTS/library.sh" copy stamp
    [[ $output == "No standard library"* && ! -e stamp ]]
    copy_library
    [[ $(<copy/os.py) == conda ]]
}

@test "a source release is used only if it has the pinned SHA-256" {
    make_library Python/Lib release
    echo terms >Python/LICENSE
    tar -czf release.tar.gz Python
    url=PYTHON_ARCHIVE_URL=file://$PWD/release.tar.gz
    run -0 copy_library "$url"
    [[ $output == *"expected SHA-256"* && ! -e stamp ]]
    on_machine "$url" "$SCRIPTS/fetch-release.sh" 3.13.0 "$(sha256sum <release.tar.gz | cut -c -64)" fetched
    copy_library STDLIB=fetched/Lib
    [[ $(<copy/os.py) == release && $(<copy/LICENSE.txt) == terms ]]
}

@test "missing packages are named, and installed only on request" {
    fake_command apt-get "echo \"\$*\" >>$PWD/requests"
    fake_command apt-cache 'echo "  Candidate: 1.0"'
    fake_command sudo 'exec "$@"'
    run -1 on_machine "$SCRIPTS/packages.sh" check bench
    [[ $output == *"missing: hyperfine jq time"* && ! -e requests ]]
    run -0 on_machine "$SCRIPTS/packages.sh" install bench
    [[ $output == *"Installing with apt-get: hyperfine jq time" ]]
    grep -q '^install .* hyperfine jq time$' requests
}
