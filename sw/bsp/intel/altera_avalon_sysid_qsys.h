/* The system ID's driver. */
#ifndef ALTERA_AVALON_SYSID_QSYS_H
#define ALTERA_AVALON_SYSID_QSYS_H

#include "altera_avalon_sysid_qsys_regs.h"

/* 0 if this is the system that the program was built for. */
#define alt_avalon_sysid_qsys_test() \
    (IORD_ALTERA_AVALON_SYSID_QSYS_ID(SYSID_QSYS_0_BASE) == SYSID_QSYS_0_ID ? 0 : -1)

#endif
