OPTIONAL__ssl := openssl/core_names.h -lssl -lcrypto libssl-dev
