"""SHA-1, under the names that hashlib falls back on."""

import _hashlib

sha1 = _hashlib.openssl_sha1
