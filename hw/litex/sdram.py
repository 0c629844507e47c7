"""Simulates the RAM with LiteDRAM's controller and its model of a DE board's chip.

Intel's controller keeps one row open in the whole chip, and closes it on a change between reading
and writing. LiteDRAM does the same when all rows lie in one bank, and when it takes the direction
for one more bit of the row, which the chip does not decode.
"""

from litedram.core.controller import LiteDRAMController
from litedram.core.crossbar import LiteDRAMCrossbar
from litedram.modules import IS42S16320
from litedram.phy.model import BankModel, SDRAMPHYModel
from litex.gen import LiteXModule
from migen import Cat, ClockSignal, Constant, Instance, Memory, ResetInserter, ResetSignal, Signal

from fantosoc.soc import memory_map
from fantosoc.soc.memory import SDRAM_ROW_BYTES
from slaves import Slave

_DATA_BITS = 16


class _ControllerAndChip(LiteXModule):  # type: ignore[misc]
    def __init__(self, size: int) -> None:
        chip = IS42S16320(memory_map.CLOCK_HZ, "1:1")
        geometry = chip.geom_settings
        assert chip.ncols * _DATA_BITS // 8 == SDRAM_ROW_BYTES
        # Only the rows that the memory map reaches are stored.
        geometry.rowbits = ((size - 1) // SDRAM_ROW_BYTES).bit_length()
        geometry.addressbits = max(geometry.addressbits, geometry.rowbits + 1)
        self.phy = SDRAMPHYModel(chip, data_width=_DATA_BITS, clk_freq=memory_map.CLOCK_HZ)
        self.address = Signal(geometry.colbits + geometry.rowbits)
        geometry.rowbits += 1
        self.controller = LiteDRAMController(
            self.phy.settings, geometry, chip.timing_settings, memory_map.CLOCK_HZ
        )
        self.comb += self.controller.dfi.connect(self.phy.dfi)
        self.crossbar = LiteDRAMCrossbar(self.controller.interface)
        self.port = self.crossbar.get_port()
        column, row = self.address[: geometry.colbits], self.address[geometry.colbits :]
        bank = Constant(0, geometry.bankbits)
        self.comb += self.port.cmd.addr.eq(Cat(column, bank, row, self.port.cmd.we))

        used, *idle = (entry for entry in self.phy._submodules if isinstance(entry[1], BankModel))
        for entry in idle:
            self.phy._submodules.remove(entry)
        (cells,) = (part for part in used[1]._fragment.specials if isinstance(part, Memory))
        cells.name_override = "sdram_bank0"  # the simulator loads programs by this name


class Sdram(Slave):
    """`restart` closes the row and starts the refresh timer again. The contents stay.

    Resetting the performance counter does that, so a count owes nothing to what ran before it.
    """

    def __init__(self, region: memory_map.Region) -> None:
        super().__init__(region)
        self.restart = Signal()
        self.sdram = ResetInserter()(_ControllerAndChip(region.size))
        port = self.sdram.port
        self.comb += [
            self.sdram.reset.eq(self.restart),
            port.wdata.valid.eq(1),
            port.rdata.ready.eq(1),
        ]
        self.specials += Instance(
            "sdram_bridge",
            name=region.name,
            p_Words=Constant(region.size // 4, 32),
            i_clk=ClockSignal(),
            i_reset=ResetSignal(),
            i_request=self.request,
            i_we=self.bus.we,
            i_adr=self.word,
            i_sel=self.bus.sel,
            i_cti=self.bus.cti,
            i_dat_w=self.bus.dat_w,
            o_dat_r=self.bus.dat_r,
            o_ack=self.bus.ack,
            o_cmd_valid=port.cmd.valid,
            i_cmd_ready=port.cmd.ready,
            o_cmd_we=port.cmd.we,
            o_cmd_addr=self.sdram.address,
            i_wdata_ready=port.wdata.ready,
            o_wdata=port.wdata.data,
            o_wdata_we=port.wdata.we,
            i_rdata_valid=port.rdata.valid,
            i_rdata=port.rdata.data,
        )
