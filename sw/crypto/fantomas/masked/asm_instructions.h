/* Single instructions that the compiler may not reorder, merge or give another destination: each
 * overwrites the variable that it is given, in that variable's register. */
#ifndef FANTOMAS_ASM_INSTRUCTIONS_H
#define FANTOMAS_ASM_INSTRUCTIONS_H

#ifdef __riscv
#define CLEAR_TEXT "li %0, 0"
#define LOAD_WORD_TEXT "lw %0, %1"
#define STORE_TEXT "sw %1, %0"
#define CUSTOM_TEXT ".insn r 0x0b, (%2) & 7, (%2) >> 3, %0, %0, %1"
#else
#define CLEAR_TEXT "mov %0, zero"
#define LOAD_WORD_TEXT "ldw %0, %1"
#define STORE_TEXT "stw %1, %0"
#define CUSTOM_TEXT "custom %2, %0, %0, %1"
#endif

/* `name` is and, or or xor. */
#define ASM_OP(name, result, left, right) \
    __asm__ volatile(#name " %0, %1, %2" : "+r"(result) : "r"(left), "r"(right))
#define ASM_ADD(sum, term) __asm__ volatile("xor %0, %0, %1" : "+r"(sum) : "r"(term))
#define ASM_CLEAR(result) __asm__ volatile(CLEAR_TEXT : "+r"(result))
#define ASM_LOAD(result, place) __asm__ volatile(LOAD_WORD_TEXT : "+r"(result) : "m"(place))
#define ASM_STORE(place, value) __asm__ volatile(STORE_TEXT : "=m"(place) : "r"(value))
#define ASM_CUSTOM(opcode, word, operand) \
    __asm__ volatile(CUSTOM_TEXT : "+r"(word) : "r"(operand), "i"(opcode))

/* These cost no instruction. The first gives a variable a register, with whatever that holds; after
 * the second, the compiler knows nothing of the variable's value. */
#define ASM_CLAIM(variable) __asm__ volatile("" : "=r"(variable))
#define ASM_NOW(variable) __asm__ volatile("" : "+r"(variable))

/* Zero on both operand buses and the result bus, for one instruction or a pipeline's length. */
#define ASM_GAP() __asm__ volatile("nop")
#define ASM_DRAIN() __asm__ volatile(".rept 4\n\tnop\n\t.endr" ::: "memory")

#endif
