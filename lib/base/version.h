/* The version of the tools, and that of the language they implement. */
#pragma once

#define PROJECT_VERSION "0.1.0"
#define LANGUAGE_VERSION "3.13"
