OPTIONAL_zlib := zlib.h -lz zlib1g-dev
