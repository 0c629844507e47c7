/* Compare in constant time: 0 if the bytes are equal, and -1 if not. */
#ifndef CRYPTO_VERIFY_H
#define CRYPTO_VERIFY_H

int crypto_verify_8(const unsigned char *x, const unsigned char *y);
int crypto_verify_16(const unsigned char *x, const unsigned char *y);
int crypto_verify_32(const unsigned char *x, const unsigned char *y);

#endif
