/* The JTAG UART, polled. */
#define FANTOSOC_OWN_NAMES /* a user's component may have the name of one of ours */
#include "altera_avalon_jtag_uart_regs.h"
#include "hal.h"

#define CONSOLE JTAG_UART_0_BASE

/* A byte stream has no end, so the simulator writes this word when its input has one. It is in no
 * cache line that the program could write back. */
__attribute__((aligned(32))) const uint32_t hal_input_ended[8] = {0};

void hal_put_char(char character)
{
    while (!(IORD_ALTERA_AVALON_JTAG_UART_CONTROL(CONSOLE) >>
             ALTERA_AVALON_JTAG_UART_CONTROL_WSPACE_OFST))
        ;
    IOWR_ALTERA_AVALON_JTAG_UART_DATA(CONSOLE, (uint8_t)character);
}

char hal_get_char(void)
{
    uint32_t data;
    do
        data = IORD_ALTERA_AVALON_JTAG_UART_DATA(CONSOLE);
    while (!(data & ALTERA_AVALON_JTAG_UART_DATA_RVALID_MSK));
    return (char)data;
}

int hal_read_char(void)
{
    while (!IORD(hal_input_ended, 0)) {
        const uint32_t data = IORD_ALTERA_AVALON_JTAG_UART_DATA(CONSOLE);
        if (data & ALTERA_AVALON_JTAG_UART_DATA_RVALID_MSK)
            return data & ALTERA_AVALON_JTAG_UART_DATA_DATA_MSK;
    }
    return -1;
}
