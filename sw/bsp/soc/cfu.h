/*
 * CFU-Playground's macros: cfu_opK(funct7, rs1, rs2) issues the function ID 8 * funct7 + K.
 * The _sw forms call software_cfu instead, as the plain ones do with CFU_SOFTWARE_DEFINED.
 */
#include "system.h"

#if !defined SYSTEM_CFU_FUNCTION_IDS && __has_include_next(<cfu.h>)
#include_next <cfu.h> /* a program's own header of this name */
#elif !defined CFU_H
#define CFU_H

#include "software_cfu.h"

#ifndef SYSTEM_CFU_FUNCTION_IDS
#define SYSTEM_CFU_FUNCTION_IDS 0
#define SYSTEM_CFU(id, a, b) ((void)(a), (void)(b), 0)
#define CFU_ABSENT_ \
    "the SoC has no CFU; make a folder with `fantosoc new DIR --from cfu.v`, and give it to --with"
#elif defined __nios2__ && SYSTEM_CFU_FUNCTION_IDS >= 256
#define CFU_ABSENT_ "a Nios II has only function IDs 0 to 255; keep funct7 below 32, or use vexriscv"
#else
#define CFU_ABSENT_ "this function ID is beyond the CFU's; raise `opcodes` in the manifest"
#endif

#ifdef __nios2__
#define CFU_FITS_(id) ((id) < SYSTEM_CFU_FUNCTION_IDS && (id) < 256)
#else
#define CFU_FITS_(id) ((id) < SYSTEM_CFU_FUNCTION_IDS)
#endif

extern uint32_t cfu_function_is_absent(void) __attribute__((error(CFU_ABSENT_)));

#define CFU_ISSUE_(id, rs1, rs2) \
    (CFU_FITS_(id) ? (uint32_t)SYSTEM_CFU(id, rs1, rs2) : cfu_function_is_absent())
#define cfu_op_hw(funct3, funct7, rs1, rs2) \
    __extension__({ CFU_ISSUE_(8 * (funct7) + (funct3), rs1, rs2); })
#define cfu_op_sw(funct3, funct7, rs1, rs2) software_cfu(funct3, funct7, rs1, rs2)
#ifdef CFU_SOFTWARE_DEFINED
#define cfu_op cfu_op_sw
#else
#define cfu_op cfu_op_hw
#endif

#define cfu_op0(funct7, rs1, rs2) cfu_op(0, funct7, rs1, rs2)
#define cfu_op1(funct7, rs1, rs2) cfu_op(1, funct7, rs1, rs2)
#define cfu_op2(funct7, rs1, rs2) cfu_op(2, funct7, rs1, rs2)
#define cfu_op3(funct7, rs1, rs2) cfu_op(3, funct7, rs1, rs2)
#define cfu_op4(funct7, rs1, rs2) cfu_op(4, funct7, rs1, rs2)
#define cfu_op5(funct7, rs1, rs2) cfu_op(5, funct7, rs1, rs2)
#define cfu_op6(funct7, rs1, rs2) cfu_op(6, funct7, rs1, rs2)
#define cfu_op7(funct7, rs1, rs2) cfu_op(7, funct7, rs1, rs2)

#define cfu_op0_hw(funct7, rs1, rs2) cfu_op_hw(0, funct7, rs1, rs2)
#define cfu_op1_hw(funct7, rs1, rs2) cfu_op_hw(1, funct7, rs1, rs2)
#define cfu_op2_hw(funct7, rs1, rs2) cfu_op_hw(2, funct7, rs1, rs2)
#define cfu_op3_hw(funct7, rs1, rs2) cfu_op_hw(3, funct7, rs1, rs2)
#define cfu_op4_hw(funct7, rs1, rs2) cfu_op_hw(4, funct7, rs1, rs2)
#define cfu_op5_hw(funct7, rs1, rs2) cfu_op_hw(5, funct7, rs1, rs2)
#define cfu_op6_hw(funct7, rs1, rs2) cfu_op_hw(6, funct7, rs1, rs2)
#define cfu_op7_hw(funct7, rs1, rs2) cfu_op_hw(7, funct7, rs1, rs2)

#define cfu_op0_sw(funct7, rs1, rs2) cfu_op_sw(0, funct7, rs1, rs2)
#define cfu_op1_sw(funct7, rs1, rs2) cfu_op_sw(1, funct7, rs1, rs2)
#define cfu_op2_sw(funct7, rs1, rs2) cfu_op_sw(2, funct7, rs1, rs2)
#define cfu_op3_sw(funct7, rs1, rs2) cfu_op_sw(3, funct7, rs1, rs2)
#define cfu_op4_sw(funct7, rs1, rs2) cfu_op_sw(4, funct7, rs1, rs2)
#define cfu_op5_sw(funct7, rs1, rs2) cfu_op_sw(5, funct7, rs1, rs2)
#define cfu_op6_sw(funct7, rs1, rs2) cfu_op_sw(6, funct7, rs1, rs2)
#define cfu_op7_sw(funct7, rs1, rs2) cfu_op_sw(7, funct7, rs1, rs2)

#endif
