"""Assembles the boot loader for each open CPU, into sw/apps/loader/CPU.hex."""

from fantosoc.cpus import ISAS, OPEN_CPUS
from fantosoc.gateware import boot_rom
from fantosoc.support import progress

if __name__ == "__main__":
    progress.show_progress()
    for cpu in OPEN_CPUS:
        boot_rom.code_file(ISAS[cpu]).write_text(boot_rom.assemble(ISAS[cpu]))
