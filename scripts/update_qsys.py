"""Rewrites the generated files of hw/qsys/, after a change to a unit or to the memory map."""

from fantosoc.catalog.manifest import builtin_catalog
from fantosoc.support import files
from fantosoc.synth.quartus import qsys_system


def main() -> None:
    for path, text in qsys_system.published_files(builtin_catalog().units.values()).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        files.write_text(path, text)


if __name__ == "__main__":
    main()
