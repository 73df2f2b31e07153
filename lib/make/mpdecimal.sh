#!/bin/bash
# Prints the prefix of a libmpdec that is not the system's, or nothing. That is $MPDECIMAL, or else a
# copy in the user's cache, which --fetch may get from conda-forge. Debian 12 has no such package.
#
#   mpdecimal.sh [--fetch]
set -euo pipefail

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/pyvm/mpdecimal

if [[ -n ${MPDECIMAL:-} ]]; then
    realpath "$MPDECIMAL"
    exit
fi
${CC:-cc} -E -xc - <<<'#include <mpdecimal.h>' &>/dev/null && exit

if [[ ! -f $prefix/include/mpdecimal.h && ${1:-} == --fetch ]]; then
    "$(dirname "$0")/conda.sh" "$prefix" --no-deps libmpdec=4 libmpdec-devel=4 || true
fi
[[ ! -f $prefix/include/mpdecimal.h ]] || echo "$prefix"
