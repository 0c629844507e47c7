"""Measures the area of each RISC-V extension, and the code that uses them."""

from fantosoc.commands.area import estimate_extensions
from fantosoc.commands.bench.measure import bench
from fantosoc.isa import rv32_options
from figure_tables import full_table, lab, markdown

# Each with the implementation that it replaces, if there is one.
COMPARED = [
    ({"function": "ascon-aead128", "operation": "encrypt"}, ["zbkb", "plain"]),
    ({"function": "ascon-aead128", "operation": "decrypt"}, ["zbkb", "plain"]),
    ({"function": "ascon-hash256"}, ["zbkb", "plain"]),
    ({"cipher": "aes128", "mode": "ctr"}, ["zkn"]),
    ({"cipher": "aes128", "mode": "cbc", "direction": "decrypt"}, ["zkn"]),
    ({"cipher": "fantomas", "mode": "ctr"}, ["zbkb", "bitsliced"]),
    ({"cipher": "fantomas", "mode": "cbc", "direction": "encrypt"}, ["zbkb", "bitsliced"]),
]


def areas() -> str:
    tables = rv32_options.EXTENSIONS
    contents = {part: ", ".join(row.name for row in rows) for part, rows in tables.items()}
    contents |= {"zkn": "all but Zbb's own", "zbb_zkn": "all"}
    blocks = estimate_extensions(map(rv32_options.parse, contents))
    lines = [
        [f"`{block.unit}`", text, block.cells[0]]
        for block, text in zip(blocks, contents.values(), strict=True)
    ]
    return full_table(["`--isa`", "Instructions", "Added ALUTs"], lines)


def speeds() -> str:
    lines = []
    for select, impls in COMPARED:
        ours, *plain = (bench(lab, lab.variants({**select, "impl": impl}))[0] for impl in impls)
        names = f"`{ours.variant.impl.function.name}` {ours.variant.operation}"
        others = [f"{row.cycles_per_byte:.2f} (`{row.variant.impl.name}`)" for row in plain]
        speed = f"{ours.cycles_per_byte:.2f}"
        lines.append([names, f"`{ours.variant.system.isa.name}`", speed, *(others or ["-"])])
    table = markdown(["Operation", "`--isa`", "Cycles per byte", "On `rv32im`"], lines, 2)
    return f"{table}\nSimulated over 1,024 bytes, with warm caches, and with the key's set-up.\n"


TABLES = {"extensions": areas, "extension-speeds": speeds}
