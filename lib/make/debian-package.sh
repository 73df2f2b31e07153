#!/bin/bash
# Makes a Debian package in FOLDER from a tree that was installed with PREFIX=/usr.
#
#   debian-package.sh TREE VERSION FOLDER
set -euo pipefail

tree=$1 version=$2 folder=$3

# The packages that own the libraries which our programs and modules name, but for those we carry.
dependencies() {
    find "$tree/usr/lib/pyvm" \( -path '*/pyvm/bin/*' -o -name '*.so' \) -exec objdump -p {} + |
        awk '$1 == "NEEDED" { print $2 }' | sort -u | grep -vxFf <(ls "$tree"/usr/lib/pyvm/lib/*/lib-dynload) |
        sed 's,^,*/,' | xargs -d '\n' dpkg-query --search |
        grep -F "/$(uname -m)-linux-gnu/" | cut -d: -f1 | sort -u | paste -sd, | sed 's/,/, /g'
}

mv "$tree/usr/share/zsh/site-functions" "$tree/usr/share/zsh/vendor-completions"
gzip -9n "$tree"/usr/share/man/man1/*
install -d "$tree/DEBIAN"
cat >"$tree/DEBIAN/control" <<END
Package: pyvm
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEB_MAINTAINER:-The pyvm project}
Installed-Size: $(du -sk "$tree" | cut -f1)
Depends: $(dependencies)
Section: interpreters
Priority: optional
Description: Python 3.13 as a pipeline of Unix tools
 A tokenizer, two parsers, a compiler, a disassembler and a virtual machine,
 each a program of its own, with Python's standard library.
END

# Running with -O, or as root, leaves caches that the package does not own.
cat >"$tree/DEBIAN/prerm" <<'END'
#!/bin/sh
find "$DPKG_ROOT/usr/lib/pyvm" -name __pycache__ -prune -exec rm -rf {} +
END
chmod 755 "$tree" "$tree/DEBIAN/prerm"
dpkg-deb --root-owner-group -Zgzip --build "$tree" "$folder"
