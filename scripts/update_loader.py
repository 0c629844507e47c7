"""Assembles the boot loader for each open CPU, into sw/apps/loader/CPU.hex."""

from fantosoc.gateware import boot_rom
from fantosoc.cpus import OPEN_CPUS
from fantosoc.support import progress

if __name__ == "__main__":
    progress.enable()
    for cpu in OPEN_CPUS:
        boot_rom.code_file(cpu).write_text(boot_rom.assemble(cpu))
