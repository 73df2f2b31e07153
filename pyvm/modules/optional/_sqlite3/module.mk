OPTIONAL__sqlite3 := sqlite3.h -lsqlite3 libsqlite3-dev
