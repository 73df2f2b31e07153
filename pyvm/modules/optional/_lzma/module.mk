OPTIONAL__lzma := lzma.h -llzma liblzma-dev
