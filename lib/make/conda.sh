#!/bin/bash
# Installs packages from conda-forge into PREFIX, with micromamba or conda. Fails quietly without them.
#
#   conda.sh PREFIX [--no-deps] PACKAGE...
set -euo pipefail

prefix=$1
shift
conda=$(type -P micromamba || type -P conda)
packages=$*
echo "Fetching from conda-forge into $prefix: ${packages#--no-deps }" >&2
"$conda" create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "$@" >&2
