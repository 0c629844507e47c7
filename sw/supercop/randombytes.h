/* The runner defines it, in sw/apps/runner/function_random.h. */
#ifndef RANDOMBYTES_H
#define RANDOMBYTES_H

void randombytes(unsigned char *to, unsigned long long count);

#endif
