"""What the tests of `--isa` share. One SoC has every extension, so they need one simulator."""

from fantosoc.isa import rv32_options

EVERY_EXTENSION = "rv32im_zbb_zkn"
ROWS = {row.name: row for rows in rv32_options.EXTENSIONS.values() for row in rows}


def assembly(name, immediate):
    """The instruction by its mnemonic, from %1 and %2 to %0, and the immediate that it has."""
    if name == "rori":
        return f"rori %0, %1, {immediate % 32}", immediate % 32
    if name.startswith("aes"):
        return f"{name} %0, %1, %2, {immediate % 4}", immediate % 4
    return f"{name} %0, %1" + ("" if ROWS[name].mask >> 20 & 31 else ", %2"), 0
