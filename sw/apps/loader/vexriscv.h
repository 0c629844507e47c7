/* The loader's registers and cache handling on VexRiscv. */
#define char a0
#define scratch a1
#define value a2
#define digits_left a3
#define pointer a4
#define offset a5
#define sum a6
#define entry a7
#define verified s2
#define on_word s3
#define console s4
#define ram s5
#define ram_bytes s6
#define radix s7
#define multiplier s8

/* Reset has emptied both, and the loader brings no line of the RAM into either. */
.macro empty_instruction_cache
.endm

.macro empty_data_cache bytes
.endm
