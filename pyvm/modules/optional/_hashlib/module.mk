OPTIONAL__hashlib := openssl/core_names.h -lcrypto libssl-dev
