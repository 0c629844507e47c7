"""Assembles the boot loader for each open CPU, into sw/apps/loader/CPU.hex."""

from fantosoc.firmware import boot_loader
from fantosoc.soc.config import OPEN_CPUS
from fantosoc.support import progress

if __name__ == "__main__":
    progress.enable()
    for cpu in OPEN_CPUS:
        boot_loader.code_file(cpu).write_text(boot_loader.assemble(cpu))
