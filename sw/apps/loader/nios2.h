/* The loader's registers and cache handling on Nios II, and its RISC-V mnemonics translated. */
#define char r2
#define scratch r3
#define value r4
#define digits_left r5
#define pointer r6
#define offset r7
#define sum r8
#define entry r9
#define verified r10
#define on_word r11
#define console r12
#define ram r13
#define ram_bytes r14
#define radix r15
#define multiplier r16

#define li movia
#define la movia
#define lw ldwio
#define lbu ldbuio
#define sw stwio
#define j br
#define jr jmp

/* Reset leaves the last program's lines in both. Dirty ones are dropped, not written back.
 * The loader itself brings no line of the RAM into either. */
.macro empty_instruction_cache
    movia scratch, ALT_CPU_ICACHE_SIZE
1:  initi scratch
    addi scratch, scratch, -ALT_CPU_ICACHE_LINE_SIZE
    bgt scratch, zero, 1b
    flushp
.endm

.macro empty_data_cache bytes
    br 2f
1:  addi \bytes, \bytes, -ALT_CPU_DCACHE_LINE_SIZE
    initd 0(\bytes)
2:  bgt \bytes, zero, 1b
.endm
