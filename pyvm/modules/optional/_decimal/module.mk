OPTIONAL__decimal := mpdecimal.h -lmpdec libmpdec-dev
