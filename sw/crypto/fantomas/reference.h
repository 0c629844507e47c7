/* Fantomas as its specification gives it, with the four L-boxes of Cruz, Guimarães and Aranha.
 * It is for reading and experiments; the folders beside it hold the fast implementations. */
#ifndef FANTOMAS_REFERENCE_H
#define FANTOMAS_REFERENCE_H

#include <stdint.h>

/* Multiplies a secret word by the L-box's matrix, or by its inverse if `inverse` is 1. */
typedef uint16_t fantomas_lbox(uint16_t word, int inverse);

fantomas_lbox lbox_table;          /* leaks the word through the data cache */
fantomas_lbox lbox_table_bypassed; /* constant time on on-chip RAM */
fantomas_lbox lbox_online;         /* constant time */
fantomas_lbox lbox_parity;         /* constant time, with the parity instruction */

/* Fills the tables. Call it once, first. */
void fantomas_reference_init(void);

/* One block in place. The key and the block are secret: eight little-endian words each. */
void fantomas_reference_encrypt(uint16_t block[8], const uint16_t key[8], fantomas_lbox *lbox);
void fantomas_reference_decrypt(uint16_t block[8], const uint16_t key[8], fantomas_lbox *lbox);

#endif
