"""Checks a command's output files before any work, and writes them after it."""

import argparse
import contextlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from fantosoc.catalog.entry_files import all_named
from fantosoc.catalog.folders import find_folder
from fantosoc.catalog.manifest import MANIFEST_NAME, read_manifest
from fantosoc.errors import BadInput
from fantosoc.masking import lookup
from fantosoc.report import document, latex, layout, markdown, page, settings
from fantosoc.support import files, input_guard
from fantosoc.support.progress import notice

# Every argument of any command that names a file, by its `dest`.
_OUTPUTS = "output json csv html markdown latex plot log pio_log waves trace export"
_INPUTS = {
    "old": "the old run",
    "new": "the new run",
    "vectors": "the vectors",
    "inputs": "the inputs",
    "input": "the input",
    "key_file": "the key file",
}
# No result belongs in a file of source code, whether this run would read it or not.
_SOURCE_SUFFIXES = ".c .cpp .h .hpp .inc .s .py .v .sv .vh .svh .vhd .vhdl .hex .mem .mif .sof"


def _folder_files(folder: Path) -> Iterator[Path]:
    yield folder / MANIFEST_NAME
    yield from all_named(read_manifest(folder / MANIFEST_NAME))


def _inputs(options: argparse.Namespace) -> Iterator[tuple[str, str | Path]]:
    """Yield the files that the command line names, so that a clash is refused before any work."""
    given = {name: value for name, value in vars(options).items() if value}
    yield from ((role, given[name]) for name, role in _INPUTS.items() if name in given)
    yield from (("the program", source) for source in given.get("sources", ()))
    yield from (("a file of the design", source) for source in given.get("rtl", ()))
    if "circuit" in given:
        yield "the circuit", str(lookup.locate(options.circuit)[0])
    checked = [options.folder] if options.command == "check" else []
    for folder in (*checked, *given.get("folders", ())):
        yield from (("a file of your folder", path) for path in _folder_files(find_folder(folder)))


def _check_destination(flag: str, path: str, may_be_source: bool) -> None:
    if flag in ("--log", "--export") and path == files.STANDARD_STREAM:
        raise BadInput(f"{flag} needs a file of its own.")
    if flag == "--plot" and Path(path).suffix.lower() not in (".pdf", ".svg", ".png"):
        raise BadInput(f"--plot needs a name that ends in .pdf, .svg or .png, not {path!r}.")
    files.check_writable(path)
    target = Path(os.path.realpath(path))
    if not may_be_source and target.suffix.lower() in _SOURCE_SUFFIXES.split() and target.exists():
        raise BadInput(f"{flag} needs a file of its own: it would replace a source file ({path}).")


def guarded(options: argparse.Namespace) -> contextlib.AbstractContextManager[None]:
    """Refuse outputs that cannot be right, and guard the inputs that turn up during the run."""
    given = vars(options)
    named = (name for name in _OUTPUTS.split() if given.get(name) is not None)
    outputs = {f"--{name.replace('_', '-')}": given[name] for name in named}
    if not outputs:
        return contextlib.nullcontext()
    printed = {"standard output": files.STANDARD_STREAM}
    if "sources" in given:  # the program's console
        is_printing = True
    elif "output" in given:
        is_printing = options.output is None
    else:
        is_printing = not any(map(files.is_standard_output, outputs.values()))
    inputs = list(_inputs(options))
    files.check_distinct(outputs | printed if is_printing else outputs, inputs)
    for flag, path in outputs.items():
        _check_destination(flag, path, may_be_source=flag == "--output" and "sources" not in given)
    return input_guard.guarding(
        {flag: path for flag, path in outputs.items() if not files.is_standard_output(path)},
        (input_guard.regular_file(path) for role, path in inputs if role != _INPUTS["key_file"]),
    )


def _write_plots(path: Path, report: layout.Report) -> None:
    from fantosoc.report import chart  # Matplotlib is slow to import

    if not (figures := list(layout.charts(report))):
        notice(f"This report has no figure, so {path} was not written.")
    for number, (heading, figure) in enumerate(figures, 1):
        own = path.with_stem(f"{path.stem}-{number}") if number > 1 else path
        with files.replacing(own) as file:
            file.write(chart.image(figure, path.suffix[1:].lower()))
        notice(f"Wrote {own}: {'. '.join(filter(None, (heading, figure.caption)))}")


def deliver(
    options: argparse.Namespace,
    report: layout.Report | str,
    kind: str,
    tools: Mapping[str, str],
    results: Sequence[document.Record],
    page_title: str = "",
    for_paper: layout.Report | None = None,
) -> None:
    """Print the report and write the outputs. One that fails does not stop the others."""
    parts: layout.Report = [layout.Verbatim(report)] if isinstance(report, str) else report
    forms: dict[str, Callable[[], str]] = {
        "json": lambda: document.to_json(kind, tools, results),
        "html": lambda: page.render(page_title, parts, tools),
        "csv": lambda: document.to_csv(results),
        "markdown": lambda: markdown.render([*parts, *settings.notes(tools, results)]),
        "latex": lambda: latex.render(
            for_paper or parts, page_title or kind, settings.notes(tools, results)
        ),
    }
    failures = []
    for form, render in forms.items():
        if (path := getattr(options, form, None)) is not None:
            try:
                files.write_text(path, render())
            except BadInput as failure:
                failures.append(str(failure))
    if getattr(options, "plot", None):
        try:
            _write_plots(Path(options.plot), parts)
        except BadInput as failure:
            failures.append(str(failure))
    if not any(files.is_standard_output(getattr(options, form, None)) for form in forms):
        print(report if isinstance(report, str) else layout.to_text(report), end="", flush=True)
    if failures:
        raise BadInput("\n".join(failures))
