/* Switches of the debug builds that make memory run out. They count the calls of malloc and its
 * kin, whoever makes them, and the blocks that pyvm takes from its pools. Programs that this
 * one starts do not get them.
 *
 *   PYVM_FAIL_ALLOCATION=N[,COUNT]   the Nth allocation fails, or COUNT of them from there on
 *   PYVM_LIST_ALLOCATIONS=FD         writes "N HASH" to that descriptor for the first allocation
 *                                    from each chain of C callers
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "lib/base/attributes.h"

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ADDRESS_SANITIZER 1
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) && !defined(ADDRESS_SANITIZER)
#define ADDRESS_SANITIZER 1
#endif
#ifndef ADDRESS_SANITIZER
#define ADDRESS_SANITIZER 0
#endif

/* Only debug builds have these. The first counts an allocation, and says whether it must fail. */
bool scarcity_strikes(void);
/* So many bytes have just been freed, so this thread's next calls of malloc get that much. */
void scarcity_grant(size_t size);
