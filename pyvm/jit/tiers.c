/* Decides what is compiled, and when. */
#include "pyvm/interp/tiers.h"

static int suspensions;

void jit_suspend(bool suspended) {
    suspensions += suspended ? 1 : -1;
}
