/* Where the executable, the library and a virtual environment are. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/version.h"

#define LIBRARY_FOLDER "lib/python" LANGUAGE_VERSION

/* All are absolute, and last as long as the process. */
typedef struct Paths {
    const char *executable;      /* as it was started, with its links kept */
    const char *base_executable; /* the one that a virtual environment was made from */
    const char *prefix, *library;
    const char *environment;    /* the root of the virtual environment, or NULL */
    bool environment_is_closed; /* it leaves out the other site-packages */
    Text pinned_path; /* the lines of a ._pth file, each made absolute; no data without one */
} Paths;

extern Paths paths;

void paths_find(void);
bool library_is_present(void);

/* Appends an absolute form of `path`, without `.`, `..` or doubled slashes. Links stay. */
void path_append_absolute(Buffer *out, Text path);
/* What comes before the last slash: "/" for a file in the root, and "" without a slash. */
Text path_folder(Text path);
bool path_is_file(const char *path);
bool path_is_folder(const char *path);
