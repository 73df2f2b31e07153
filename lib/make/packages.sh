#!/bin/bash
# Finds which system packages are missing, by what they provide.
#
#   packages.sh check GROUP...     names them, and fails
#   packages.sh install GROUP...   installs them with apt-get
set -euo pipefail
shopt -s nullglob

# Each line is a Debian package, then a command, a <header> or a /file that shows it is there.
needs_of_build() {
    cat <<END
gcc ${CC:-cc}
libc6-dev <stdio.h>
libjansson-dev <jansson.h>
libgmp-dev <gmp.h>
unicode-data ${UCD:-/usr/share/unicode}/UnicodeData.txt
END
}

needs_of_modules() {
    printf '%s\n' 'curl curl' 'ca-certificates /etc/ssl/certs' 'xz-utils xz' \
        'libcapstone-dev <capstone/capstone.h>'
    cat /dev/null pyvm/modules/optional/*/module.mk |
        awk -v own="$(lib/make/mpdecimal.sh)" '$2 == ":=" && !(own && $3 == "mpdecimal.h") { print $NF, "<" $3 ">" }'
}

needs_of_test() {
    printf '%s\n' 'bats bats' 'jq jq' 'graphviz dot' 'iproute2 ip' 'bsdutils script' 'man-db man' 'zsh zsh' 'git git' 'openssl openssl'
}

needs_of_lint() {
    printf '%s\n' 'clang clang' 'clang-format clang-format' 'clang-tidy clang-tidy' \
        'shellcheck shellcheck' 'ccache ccache'
}

needs_of_fuzz() {
    echo 'clang clang'
    echo "libclang-rt-dev $(clang -print-resource-dir 2>/dev/null)/include/fuzzer"
}

needs_of_bench() {
    printf '%s\n' 'hyperfine hyperfine' 'jq jq' 'time time'
}

is_present() {
    case $1 in
    '<'*) ${CC:-cc} -E -xc - <<<"#include $1" &>/dev/null ;;
    /*) [[ -e $1 ]] ;;
    *) type -P "${1%% *}" >/dev/null ;;
    esac
}

missing_packages() {
    local group package sign
    for group; do
        while read -r package sign; do
            is_present "$sign" || echo "$package"
        done < <("needs_of_$group")
    done | sort -u
}

# A module's package may not exist in this release of the system; the build then leaves it out.
install_packages() {
    local as_root=() package available=()
    ((EUID == 0)) || as_root=(sudo)
    echo "Looking for the missing packages: $*"
    "${as_root[@]}" apt-get update -qq
    for package; do
        if [[ $(LC_ALL=C apt-cache policy "$package") == *'Candidate: '[0-9]* ]]; then
            available+=("$package")
        fi
    done
    ((${#available[@]})) || return 0
    echo "Installing with apt-get: ${available[*]}"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${available[@]}"
}

can_install() {
    is_present apt-get && { ((EUID == 0)) || is_present sudo; }
}

action=$1
shift
mapfile -t missing < <(missing_packages "$@")
((${#missing[@]})) || exit 0

if [[ $action == install ]] && can_install; then
    install_packages "${missing[@]}"
else
    echo "These packages are missing: ${missing[*]}" >&2
    [[ $action == install ]] && exit 0
    echo "On Debian and its kin, 'make run' installs them, as root or with sudo." >&2
    exit 1
fi
