/* The job that `bench` uses for a long call: the count of one call, from empty caches. */
#define SKIP_WARM_UPS
#include "bench.c"
