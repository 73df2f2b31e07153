/* Which release this is, and for which machine. */
#pragma once

#include "lib/base/version.h"

/* The release of CPython whose behaviour is the specification. */
#define LANGUAGE_MICRO_VERSION 16
#define LANGUAGE_FULL_VERSION LANGUAGE_VERSION ".16"

#if defined(__x86_64__)
#define MULTIARCH "x86_64-linux-gnu"
#elif defined(__aarch64__)
#define MULTIARCH "aarch64-linux-gnu"
#else
#define MULTIARCH ""
#endif

#ifdef __clang__
#define COMPILER_NAME "Clang " __clang_version__
#else
#define COMPILER_NAME "GCC " __VERSION__
#endif

/* sys.version, in the shape that the platform module parses. */
#define VERSION_LINE LANGUAGE_FULL_VERSION " (pyvm " PROJECT_VERSION ") [" COMPILER_NAME "]"
