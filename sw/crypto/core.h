/* Which core's pipeline the code is tuned and hardened for: its stalls, and the registers that it
 * reads unasked. Instructions themselves follow the compiler's macros, such as __riscv.
 * The build defines FANTOSOC_CORE. Without it, an instruction set stands for our core that runs it.
 */
#ifndef CRYPTO_CORE_H
#define CRYPTO_CORE_H

#define CORE_VEXRISCV 1
#define CORE_NIOS2 2 /* ours, and Intel's Nios II/f */
#define CORE_OTHER 3

#ifndef FANTOSOC_CORE
#if defined __riscv
#define FANTOSOC_CORE CORE_VEXRISCV
#elif defined __nios2__
#define FANTOSOC_CORE CORE_NIOS2
#else
#define FANTOSOC_CORE CORE_OTHER
#endif
#endif

#endif
