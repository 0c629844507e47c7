/* A user's Fantomas, put together from the headers that the manual names. */
#define IMPL_NAME fantomas_mine
#define LANES 2

#include "fantomas/lbox_unit.h"

#include "fantomas/kernel.h"
#include "modes.h"
