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

#endif
