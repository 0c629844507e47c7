/* y = x ^ x << 7, share by share, as one would first write it. */
#define STEP 4

    .macro leave
    ret
    .endm

    .text
    .globl spread
spread: lw t0, 0(a1)
    lw t1, STEP(a1)     # the other share; straight after the first
    slli t2, t0, 7; xor t0, t0, t2
    slli t2, t1, 7
    xor t1, t1, t2
    sw t0, 0(a0)
    sw t1, STEP(a0)
    leave
