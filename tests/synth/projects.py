"""Projects for the tests to look into."""

from fantosoc.synth.quartus import project_files
from fantosoc.synth.quartus import project_folder
from fantosoc.soc.board import find_board
from fantosoc.catalog.manifest import builtin_catalog

UNITS = tuple(builtin_catalog().units.values())


def intel_project(folder, board="de0-nano-soc", units=UNITS, cache=True):
    """Writes it, and returns its SoC."""
    config = project_files.board_config(find_board(board), "nios2f", tuple(units), cache)
    project_folder.write(find_board(board), config, folder)
    return config


def snapshot(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }
