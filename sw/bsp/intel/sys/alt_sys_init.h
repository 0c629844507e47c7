/* For a program with its own alt_main. The start-up code has already done both. */
#ifndef ALT_SYS_INIT_H
#define ALT_SYS_INIT_H

#define alt_irq_init(base) ((void)(base))
#define alt_sys_init() ((void)0)

#endif
