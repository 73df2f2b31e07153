OPTIONAL__elementtree := expat.h -lexpat libexpat1-dev
