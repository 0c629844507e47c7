/* Which core's pipeline the code is tuned and hardened for: its stalls, and the registers that it
 * reads unasked. Instructions themselves follow the compiler's macros, such as __riscv.
 * The build defines CORE. Without it, each instruction set stands for our core that runs it. */
#ifndef CRYPTO_CORE_H
#define CRYPTO_CORE_H

#define CORE_VEXRISCV 1
#define CORE_NIOS2 2 /* ours, and Intel's Nios II/f */
#define CORE_OTHER 3

#ifndef CORE
#if defined __riscv
#define CORE CORE_VEXRISCV
#elif defined __nios2__
#define CORE CORE_NIOS2
#else
#define CORE CORE_OTHER
#endif
#endif

#endif
