/* The example has moved; this keeps commands that name its first place working. */
#include "examples/lbox_demo.c"
