/* A source has one vector layer, so avx512.c has its 512-bit kernel in a second one. */
#ifndef FANTOMAS_HOST_AVX512_GROUPS_H
#define FANTOMAS_HOST_AVX512_GROUPS_H

#include "plain_key.h"

#define FEWEST_IN_AVX512_GROUP 17 /* more would take a second half group, which is slower */

/* Takes every whole group, and pads a last one. It needs the blocks for at least one. */
void fantomas_avx512_groups(const context *ctx, pending *work);

#endif
