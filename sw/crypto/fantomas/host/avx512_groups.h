/* A source has one vector layer, so avx512.c has its 512-bit kernel in a second one. */
#ifndef FANTOMAS_HOST_AVX512_GROUPS_H
#define FANTOMAS_HOST_AVX512_GROUPS_H

#include "pending.h"

#define AVX512_GROUP_BLOCKS 64

/* Takes every whole group, of which there is at least one. */
void fantomas_avx512_groups(const context *ctx, pending *work);

#endif
