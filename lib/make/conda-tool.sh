#!/bin/bash
# Prints the path of a program that Debian lacks or has too old. If it is not on the PATH, it is
# installed from conda-forge into a folder of the user's cache.
#
#   conda-tool.sh PROGRAM FOLDER PACKAGE...
set -euo pipefail

program=$1
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/pyvm/$2
shift 2

if [[ ! -x $prefix/bin/$program ]]; then
    if "$program" --version &>/dev/null; then
        type -P "$program"
        exit
    fi
    if ! "$(dirname "$0")/conda.sh" "$prefix" "$@"; then
        echo "$program is needed: put it on the PATH, or install micromamba to have it fetched." >&2
        exit 1
    fi
fi
echo "$prefix/bin/$program"
