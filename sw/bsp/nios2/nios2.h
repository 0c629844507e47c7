/* The control registers, under Intel's names. */
#ifndef NIOS2_H
#define NIOS2_H

#define NIOS2_READ_STATUS(variable) ((void)((variable) = __builtin_rdctl(0)))
#define NIOS2_READ_ESTATUS(variable) ((void)((variable) = __builtin_rdctl(1)))
#define NIOS2_READ_BSTATUS(variable) ((void)((variable) = __builtin_rdctl(2)))
#define NIOS2_READ_IENABLE(variable) ((void)((variable) = __builtin_rdctl(3)))
#define NIOS2_READ_IPENDING(variable) ((void)((variable) = __builtin_rdctl(4)))
#define NIOS2_READ_CPUID(variable) ((void)((variable) = __builtin_rdctl(5)))
#define NIOS2_READ_EXCEPTION(variable) ((void)((variable) = __builtin_rdctl(7)))

#define NIOS2_WRITE_STATUS(value) __builtin_wrctl(0, value)
#define NIOS2_WRITE_ESTATUS(value) __builtin_wrctl(1, value)
#define NIOS2_WRITE_BSTATUS(value) __builtin_wrctl(2, value)
#define NIOS2_WRITE_IENABLE(value) __builtin_wrctl(3, value)

#define NIOS2_READ_SP(variable) __asm__ volatile("mov %0, sp" : "=r"(variable))
#define NIOS2_BREAK() __asm__ volatile("break")

#define NIOS2_STATUS_PIE_MSK 0x1
#define NIOS2_STATUS_PIE_OFST 0
#define NIOS2_NIRQ 32

#endif
