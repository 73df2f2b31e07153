#!/bin/bash
# Copies the pure-Python standard library of any CPython 3.13 to DESTINATION, then touches STAMP.
#
#   library.sh [--fetch] DESTINATION STAMP
#
# It takes $STDLIB, or else an installed 3.13. With --fetch it may download one into the user's
# cache. It never runs Python. Without a library it says so, and still succeeds.
set -euo pipefail
shopt -s nullglob

release=3.13.13
sha256=${PYTHON_ARCHIVE_SHA256:-2ab91ff401783ccca64f75d10c882e957bdfd60e2bf5a72f8421793729b78a71}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/pyvm

# _pyrepl came with 3.13, and annotationlib with 3.14.
is_library() {
    [[ -f $1/os.py && -d $1/_pyrepl && ! -f $1/annotationlib.py ]]
}

newest_first() {
    printf '%s\n' "$@" | sort -rV
}

candidates() {
    local python
    type -aP python3.13 python3 | while read -r python; do
        echo "$(dirname "$(readlink -f "$python")")/../lib/python3.13"
    done
    newest_first "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.13*/lib/python3.13
    newest_first "${UV_PYTHON_INSTALL_DIR:-${XDG_DATA_HOME:-$HOME/.local/share}/uv/python}"/cpython-3.13*/lib/python3.13
    echo "$cache/conda/lib/python3.13"
    echo "$cache/Python-$release/Lib"
}

find_installed() {
    local folder
    while read -r folder; do
        if is_library "$folder"; then
            echo "$folder"
            return
        fi
    done < <(candidates || true)
}

# The free-threaded build keeps its library under another name.
fetch_with_conda() {
    "$(dirname "$0")/conda.sh" "$cache/conda" --no-deps 'python=3.13.*=*_cp313'
}

fetch_source_release() {
    "$(dirname "$0")/fetch-release.sh" "$release" "$sha256" "$cache/Python-$release"
}

copy_library() {
    local source=$1 destination=$2
    echo "copy the standard library from $source"
    mkdir -p "$destination"
    tar -C "$source" -chf - --exclude=__pycache__ --anchored --exclude=./test --exclude=./idlelib/idle_test \
        --exclude=./site-packages --exclude=./lib-dynload --exclude='./config-*' \
        --exclude='./_sysconfigdata*' --exclude=./sitecustomize.py --exclude=./EXTERNALLY-MANAGED . |
        tar -C "$destination" -xf - --no-same-owner
    if [[ ! -f $destination/LICENSE.txt && -f $source/../LICENSE ]]; then
        cp "$source/../LICENSE" "$destination/LICENSE.txt"
    fi
}

fetch=
if [[ $1 == --fetch ]]; then
    fetch=yes
    shift
fi

source=${STDLIB:-$(find_installed)}
if [[ -z $source && -n $fetch ]]; then
    mkdir -p "$cache"
    fetch_with_conda || fetch_source_release || true
    source=$(find_installed)
fi

if [[ -z $source ]]; then
    echo "No standard library of Python 3.13 was found, so pyvm has only its native modules."
    echo "'make run' fetches one; 'make STDLIB=FOLDER' names one."
elif is_library "$source"; then
    source=$(realpath "$source")
    copy_library "$source" "$1"
    echo "$source" >"$2"
else
    echo "STDLIB=$source is not the standard library of Python 3.13." >&2
    exit 1
fi
