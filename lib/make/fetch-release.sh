#!/bin/bash
# Unpacks the library and licence of one of python.org's source releases into FOLDER.
#
#   fetch-release.sh VERSION SHA256 FOLDER
#
# PYTHON_ARCHIVE_URL names a mirror of the archive, or a file:// copy of it.
set -euo pipefail

version=$1 sha256=$2 folder=$3
url=${PYTHON_ARCHIVE_URL:-https://www.python.org/ftp/python/$version/Python-$version.tar.xz}

echo "Fetching $url into $folder."
mkdir -p "$(dirname "$folder")"
work=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$work"' EXIT

curl --fail --silent --show-error --location --output "$work/archive" "$url"
if ! sha256sum --check --status <<<"$sha256  $work/archive"; then
    echo "The download does not have the expected SHA-256, and was not used." >&2
    exit 1
fi
mkdir "$work/tree"
tar -xf "$work/archive" -C "$work/tree" --strip-components 1 --no-same-owner \
    --wildcards --no-wildcards-match-slash '*/Lib' '*/LICENSE'
mv -T "$work/tree" "$folder"
