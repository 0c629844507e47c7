/* Issues opcode N, a constant. GCC's built-in would make even a stateless unit's calls volatile. */
#ifndef FANTOSOC_CUSTOM_INSTRUCTION_H
#define FANTOSOC_CUSTOM_INSTRUCTION_H

#define CUSTOM_INSTRUCTION(qualifier, opcode, dataa, datab)                                  \
    __extension__({                                                                          \
        unsigned custom_result_;                                                             \
        __asm__ qualifier("custom %3, %0, %z1, %z2"                                          \
                          : "=r"(custom_result_)                                             \
                          : "rM"((unsigned)(dataa)), "rM"((unsigned)(datab)), "i"(opcode));  \
        custom_result_;                                                                      \
    })

/* A Nios II has one encoding, so it passes a unit's immediate in a register. */
#define CUSTOM_R_TYPE(major, offset, ...) CUSTOM_INSTRUCTION(__VA_ARGS__)
#define CUSTOM_I_TYPE(major, offset, ...) CUSTOM_INSTRUCTION(__VA_ARGS__)

#endif
