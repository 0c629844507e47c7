/* libfantomas: the Fantomas block cipher in constant time, with the fastest code that the CPU and
 * the system support.
 *
 * The library keeps no state and allocates nothing, so any thread may call it at any time. A call
 * takes up to 20 KiB of stack, and erases what it left there before it returns.
 *
 * Keys and data are secret. Lengths, IVs and addresses are public. Buffers may have any alignment.
 * `out` may equal `in`, but must not overlap it otherwise, nor overlap the IV. No function pads,
 * authenticates or changes the IV. */
#ifndef FANTOMAS_H
#define FANTOMAS_H

#include <stddef.h>
#include <stdint.h>

#define FANTOMAS_KEY_BYTES 16
#define FANTOMAS_BLOCK_BYTES 16

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Encrypts or decrypts any number of bytes. The whole IV is one big-endian counter; never let two
 * messages under one key reach the same value of it. */
void fantomas_ctr(void *out, const void *in, size_t bytes, const uint8_t key[FANTOMAS_KEY_BYTES],
                  const uint8_t iv[FANTOMAS_BLOCK_BYTES]);

/* These return 0; or -1, having written nothing, if `bytes` is not a whole number of blocks. */
int fantomas_cbc_encrypt(void *out, const void *in, size_t bytes,
                         const uint8_t key[FANTOMAS_KEY_BYTES],
                         const uint8_t iv[FANTOMAS_BLOCK_BYTES]);
int fantomas_cbc_decrypt(void *out, const void *in, size_t bytes,
                         const uint8_t key[FANTOMAS_KEY_BYTES],
                         const uint8_t iv[FANTOMAS_BLOCK_BYTES]);
int fantomas_ecb_encrypt(void *out, const void *in, size_t bytes,
                         const uint8_t key[FANTOMAS_KEY_BYTES]);
int fantomas_ecb_decrypt(void *out, const void *in, size_t bytes,
                         const uint8_t key[FANTOMAS_KEY_BYTES]);

/* The code that runs on this machine: "avx512", "avx2-gfni", "avx2", "sse-x16", "neon-x16" or
 * "bitsliced". */
const char *fantomas_implementation(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
