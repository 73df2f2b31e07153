"""MD5, under the names that hashlib falls back on."""

import _hashlib

md5 = _hashlib.openssl_md5
