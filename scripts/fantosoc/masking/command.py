"""Proves circuits secure against probing, and writes them as masked C."""

from pathlib import Path

from fantosoc.catalog.keywords import count
from fantosoc.errors import BadInput, unknown_name
from fantosoc.masking import subjects
from fantosoc.masking.emit.c_file import CFile
from fantosoc.masking.flatten import MODELS
from fantosoc.masking.generated import usual_model
from fantosoc.masking.limits import DEFAULT_SECONDS, Undecided
from fantosoc.masking.verifier import Finding, examine
from fantosoc.masking import report as mask_report
from fantosoc.report.document import Row

MAX_SHARES = 128


def _refuse_bad_request(model: str | None, shares: int) -> None:
    if model is not None and model not in MODELS:
        raise unknown_name("model", model, MODELS)
    if count("shares", shares) > MAX_SHARES:
        raise BadInput(f"--shares {shares} is too many; give 1 to {MAX_SHARES}.")


def mask_check(
    circuit: str | Path,
    *,
    model: str | None = None,
    shares: int = 2,
    max_seconds: float = DEFAULT_SECONDS,
) -> Row:
    """The row of `fantosoc mask check`, for a file or the name of one of our primitives."""
    _refuse_bad_request(model, shares)
    name, model = str(circuit), model or "register"
    try:
        found = subjects.find(name).circuit
    except Undecided as limit:
        return mask_report.row(name, None, Finding(model, limit=str(limit)), shares)
    return mask_report.row(name, found, examine(found, model, max_seconds), shares)


def mask_emit(
    circuit: str | Path,
    *,
    model: str | None = None,
    shares: int = 2,
    max_seconds: float = DEFAULT_SECONDS,
) -> tuple[str | None, Row]:
    """The C of `fantosoc mask emit`, or None if the search was undecided; and its row."""
    _refuse_bad_request(model, shares)
    subject = subjects.find(str(circuit))
    finding = examine(subject.circuit, model or usual_model(subject.description), max_seconds)
    text = CFile(finding, subject.description).standalone(shares) if finding.passed else None
    return text, mask_report.row(str(circuit), subject.circuit, finding, shares)
