/* A cipher needs no job of its own for `verify`, since one request holds a long message. */
#include "bench.c"
