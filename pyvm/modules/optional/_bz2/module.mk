OPTIONAL__bz2 := bzlib.h -lbz2 libbz2-dev
