/* Issues opcode N, a constant, on the CFU port, whose function ID is {funct7, funct3}. */
#ifndef FANTOSOC_CUSTOM_INSTRUCTION_H
#define FANTOSOC_CUSTOM_INSTRUCTION_H

#define CUSTOM_INSTRUCTION(qualifier, opcode, dataa, datab)                              \
    __extension__({                                                                      \
        unsigned custom_result_;                                                         \
        __asm__ qualifier(".insn r 0x0b, %3, %4, %0, %z1, %z2"                           \
                          : "=r"(custom_result_)                                         \
                          : "rJ"((unsigned)(dataa)), "rJ"((unsigned)(datab)),            \
                            "i"((opcode) & 7), "i"((opcode) >> 3));                      \
        custom_result_;                                                                  \
    })

#include "nios2_builtins.h"

/* For a unit with an encoding of its own, whose function IDs lie `offset` below its opcodes. */
#define CUSTOM_R_TYPE(major, offset, qualifier, opcode, dataa, datab)                       \
    __extension__({                                                                         \
        unsigned custom_result_;                                                            \
        __asm__ qualifier(".insn r " #major ", %3, %4, %0, %z1, %z2"                        \
                          : "=r"(custom_result_)                                            \
                          : "rJ"((unsigned)(dataa)), "rJ"((unsigned)(datab)),               \
                            "i"(((opcode) - (offset)) & 7), "i"(((opcode) - (offset)) >> 3)); \
        custom_result_;                                                                     \
    })

/* The immediate is a constant from -2048 to 2047. */
#define CUSTOM_I_TYPE(major, offset, qualifier, opcode, dataa, immediate)                   \
    __extension__({                                                                         \
        unsigned custom_result_;                                                            \
        __asm__ qualifier(".insn i " #major ", %3, %0, %z1, %2"                             \
                          : "=r"(custom_result_)                                            \
                          : "rJ"((unsigned)(dataa)), "i"((int)(immediate)),                 \
                            "i"((opcode) - (offset)));                                      \
        custom_result_;                                                                     \
    })

#endif
