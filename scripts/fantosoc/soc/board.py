"""Reads a board from one TOML file: ours in hw/constraints/, or a user's own."""

import functools
import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, ClassVar

from fantosoc.errors import BadInput, unknown_name
from fantosoc.soc import memory_map
from fantosoc.support.resources import resource
from fantosoc.support.schema import Entry, between, matching

_RAM_STEP_BYTES = 1024
_MAX_PINS = 32
# These go into Quartus' settings file, which is Tcl but for its escapes: so none may need one.
_SETTING = r"\s*[A-Za-z0-9][A-Za-z0-9 _.,:/()%+-]*\s*"
_SETTING_RULE = "`{key}` must be letters, digits, spaces and any of _ . , : / ( ) % + -"
_PIN_RULE = "`{key}` has {value!r}, which is no pin; write one like AH17"

Setting = Annotated[str, matching(_SETTING, _SETTING_RULE)]
Pin = Annotated[str, matching(r"\s*(?i:(PIN_)?[A-Z]{0,2})[0-9]{1,3}\s*", _PIN_RULE)]


class BoardPins(Entry, kw_only=True):
    clock: Pin
    """the pin of a 50 MHz clock"""
    keys: list[Pin]
    """push buttons, low while pressed; the first is the reset"""
    leds: list[Pin]
    """LEDs, lit while high"""
    uart_tx: Pin = ""
    """out of the FPGA. Default: no `--console uart`"""
    uart_rx: Pin = ""
    """into the FPGA. Default: no `--console uart`"""
    io_standard: Setting = "3.3-V LVTTL"
    """for every pin"""
    key_io_standard: Setting = ""
    """for the key. Default: `io_standard`"""


class Board(Entry, kw_only=True):
    name: ClassVar[str]  # each board has its own, from the name of its file

    title: str = ""
    """the name in messages. Default: the file's name"""
    family: Setting
    """as Quartus spells it"""
    device: Setting
    """as Quartus spells it"""
    ram_bytes: Annotated[int, between(16 * 1024, memory_map.MAX_BOARD_RAM_BYTES)] = (
        memory_map.RAM_BYTES
    )
    """the size of the RAM unless `--ram` gives another, a multiple of 1,024"""
    ram_blocks: Annotated[int, between(0, 100_000)] = 0
    """the FPGA's count of M9K or M10K blocks.
    Default: that of a built-in board with the same `device`; otherwise the fit is not checked"""
    chain_position: Annotated[int, between(1, 16)] = 1
    """the FPGA's place in `jtagconfig`"""
    cable: str = "USB-Blaster"
    """how the cable's name starts there"""
    pins: BoardPins
    assignments: dict[str, Any] = {}
    """a table of more global assignments, as `NAME = "value"`. A MAX 10 needs the one in
    `de10-lite.toml`"""


def _tidy_pins(pins: BoardPins) -> None:
    def tidy(pin: str) -> str:
        return pin.strip().upper().removeprefix("PIN_")

    pins.clock, pins.uart_tx, pins.uart_rx = map(tidy, (pins.clock, pins.uart_tx, pins.uart_rx))
    pins.keys, pins.leds = list(map(tidy, pins.keys)), list(map(tidy, pins.leds))
    pins.io_standard = pins.io_standard.strip()
    pins.key_io_standard = pins.key_io_standard.strip() or pins.io_standard
    if bool(pins.uart_tx) != bool(pins.uart_rx):
        missing = "uart_rx" if pins.uart_tx else "uart_tx"
        raise pins.error(f"`{missing}` is missing; add it as text in quotes")
    for key, listed in (("keys", pins.keys), ("leds", pins.leds)):
        if not 1 <= len(listed) <= _MAX_PINS:
            raise pins.error(f"`{key}` must list from 1 to {_MAX_PINS} pins")
    uses = Counter((pins.clock, *pins.keys, *pins.leds, pins.uart_tx, pins.uart_rx))
    for pin, count in uses.items():
        if pin and count > 1:
            raise pins.error(f"pin {pin} is named {count} times; give each signal its own")


def read_board(path: Path) -> Board:
    board = Board.read(path)
    vars(board)["name"] = re.sub(r"[^a-z0-9]+", "-", path.stem.lower()).strip("-") or "board"
    board.title = " ".join(board.title.split()) or board.name
    board.family, board.device = board.family.strip(), board.device.strip().upper()
    _tidy_pins(board.pins)
    if board.ram_bytes % _RAM_STEP_BYTES:
        raise board.error(f"`ram_bytes` must be a multiple of {_RAM_STEP_BYTES}")
    for name, value in board.assignments.items():
        if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
            raise board.error(f"{name!r} is not the name of a Quartus assignment")
        if not isinstance(value, str) or not re.fullmatch(_SETTING, value, re.ASCII):
            raise board.error(_SETTING_RULE.format(key=name))
    board.assignments = {name.upper(): v.strip() for name, v in board.assignments.items()}
    return board


@functools.cache
def builtin_boards() -> dict[str, Board]:
    paths = sorted(resource("hw/constraints").glob("*.toml"), key=lambda path: path.stem)
    return {board.name: board for board in map(read_board, paths)}


def find_board(name_or_path: str | Path) -> Board:
    """Return a built-in board by its name, or a user's own by its file."""
    boards, text = builtin_boards(), str(name_or_path)
    if text.lower() in boards:
        return boards[text.lower()]
    if Path(text).is_file() or "/" in text or text.lower().endswith(".toml"):
        return read_board(Path(text))
    raise BadInput(f"{unknown_name('board', text, boards)}, or give the path of a description.")
