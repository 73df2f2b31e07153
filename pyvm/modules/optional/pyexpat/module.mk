OPTIONAL_pyexpat := expat.h -lexpat libexpat1-dev
