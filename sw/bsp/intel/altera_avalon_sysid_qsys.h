/* The system ID. There is no ID to test it against, since one ELF file serves several systems. */
#ifndef ALTERA_AVALON_SYSID_QSYS_H
#define ALTERA_AVALON_SYSID_QSYS_H

#include "altera_avalon_sysid_qsys_regs.h"

#endif
