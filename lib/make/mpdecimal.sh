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

if [[ ! -f $prefix/include/mpdecimal.h && ${1:-} == --fetch ]] &&
    conda=$(type -P micromamba || type -P conda); then
    echo "Fetching libmpdec from conda-forge into $prefix." >&2
    "$conda" create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge \
        --no-deps libmpdec=4 libmpdec-devel=4 >&2 || true
fi
[[ ! -f $prefix/include/mpdecimal.h ]] || echo "$prefix"
