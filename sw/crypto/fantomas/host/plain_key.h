/* The key of the unmasked vector kernels, with the complements of block_key.h. */
#ifndef FANTOMAS_HOST_PLAIN_KEY_H
#define FANTOMAS_HOST_PLAIN_KEY_H

#include "pending.h"

typedef struct {
    uint32_t key[PAIRS];
} context;

#endif
