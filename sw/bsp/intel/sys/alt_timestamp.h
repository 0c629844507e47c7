/* A count of clock cycles, which wraps after 2^32. */
#ifndef ALT_TIMESTAMP_H
#define ALT_TIMESTAMP_H

#include "../alt_types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef alt_u32 alt_timestamp_type;

/* Sets the count to 0, and returns 0. */
int alt_timestamp_start(void);
alt_timestamp_type alt_timestamp(void);
alt_u32 alt_timestamp_freq(void);

#ifdef __cplusplus
}
#endif

#endif
