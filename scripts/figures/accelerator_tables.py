"""Measures the engine as an instruction and as an Avalon slave."""

from fantosoc.commands.area import estimate
from fantosoc.commands.bench.measure import bench
from fantosoc.cores import OPEN_CPUS
from fantosoc.lab import open_lab
from figure_tables import ROOT, markdown

FORMS = {"engine": "instruction", "engine-slave": "Avalon slave"}
COLUMNS = {"ECB": ("ecb", 1024), "CTR": ("ctr", 1024), "One block, cycles": ("ecb", 16)}


def engines() -> str:
    lab = open_lab(folders=ROOT / "sw/apps/examples/avalon-engine", units=list(FORMS))

    def speed(cpu: str, impl: str, mode: str, length: int) -> str:
        chosen = {"cpu": cpu, "impl": impl, "mode": mode, "direction": "encrypt"}
        (result,) = bench(lab, lab.variants(chosen), length)
        return f"{result.cycles_per_byte:.2f}" if length > 16 else str(result.cycles)

    areas = {block.unit: block.cells[:2] for block in estimate(lab.units)}
    lines = (
        [f"`{cpu}`", form, *(speed(cpu, name, *run) for run in COLUMNS.values()), *areas[name]]
        for cpu in OPEN_CPUS
        for name, form in FORMS.items()
    )
    return markdown(["CPU", "The engine as", *COLUMNS, "ALUTs", "Registers"], lines, 2)


TABLES = {"accelerator": engines}
