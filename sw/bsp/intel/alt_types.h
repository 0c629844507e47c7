/* This folder gives programs the names of Intel's HAL, so that they build unchanged with either. */
#ifndef ALT_TYPES_H
#define ALT_TYPES_H

typedef signed char alt_8;
typedef unsigned char alt_u8;
typedef short alt_16;
typedef unsigned short alt_u16;
typedef long alt_32;
typedef unsigned long alt_u32;
typedef long long alt_64;
typedef unsigned long long alt_u64;

#define ALT_INLINE __inline__
#define ALT_ALWAYS_INLINE __attribute__((always_inline))
#define ALT_WEAK __attribute__((weak))

#endif
