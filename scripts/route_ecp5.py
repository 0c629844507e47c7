"""Places and routes the open SoCs, with every unit, for an ECP5. Fails below 50 MHz."""

import argparse
import sys
from pathlib import Path

from fantosoc.catalog.manifest import builtin_catalog
from fantosoc.errors import FantosocError
from fantosoc.synth import nextpnr
from fantosoc.cpus import OPEN_CPUS
from fantosoc.soc.config import SocConfig
from fantosoc.support import progress


def route(cpu: str) -> nextpnr.Routed:
    folder = Path("build", f"ecp5-{cpu}").absolute()
    progress.notice(f"Routing the {cpu} SoC in {folder}: about ten minutes.")
    routed = nextpnr.place_and_route(SocConfig(cpu, tuple(builtin_catalog().units.values())), folder)
    print(
        f"{cpu}: {routed.fmax_mhz:.1f} MHz, {routed.logic_cells:,} logic cells, "
        f"{routed.flip_flops:,} flip-flops, {routed.block_rams} block RAMs",
        flush=True,
    )
    return routed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", choices=OPEN_CPUS, action="append")
    cpus = parser.parse_args().cpu or OPEN_CPUS
    progress.enable()
    try:
        for routed in [route(cpu) for cpu in cpus]:
            routed.check()
    except FantosocError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
