/* Reports the system ID. The host runs it first on a Nios II/f, which has no boot loader to ask. */
#include "report.h"
#include "workspace.h"

int main(void)
{
    report_begin("identity");
    report_word("system_id", hal_system_id());
    report_end();
    return 0;
}
