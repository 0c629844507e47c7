/* The console's driver is reached through stdio, and through open, read and write. */
#ifndef ALTERA_AVALON_JTAG_UART_H
#define ALTERA_AVALON_JTAG_UART_H

#include "altera_avalon_jtag_uart_regs.h"

#endif
