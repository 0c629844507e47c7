"""Lists what a claim about power needs, and how far each part was examined."""

from collections.abc import Iterator, Sequence

from fantosoc.commands.leakage.power import outside
from fantosoc.commands.leakage.power.bit_signatures import CALLS
from fantosoc.commands.leakage.power.campaign import SECOND_LOOKS
from fantosoc.commands.leakage.power.device import DeviceUnderTest
from fantosoc.commands.leakage.power.evaluation import PowerEvaluation, Statistics, Tests, leaks
from fantosoc.commands.leakage.power.findings import FirmwareListing, source_text
from fantosoc.commands.leakage.power.model import VALUE, LeakageModel
from fantosoc.commands.leakage.power.settings import KEY, MAX_TRACES, PowerSettings
from fantosoc.commands.leakage.power.source import TraceSource
from fantosoc.commands.leakage.power.window import Flags
from fantosoc.firmware.toolchain import Toolchain
from fantosoc.report.coverage import Obligation, Status, Verdict

ORDINALS = {1: "first", 2: "second", 3: "third"}
_MAX_LINES = 5


def on_length(device: DeviceUnderTest) -> str:
    length, own = device.message_bytes, device.setup.part
    part = f", from cycle {own.start:,}" if own else ""
    return (f", on {length:,} {'byte' if length == 1 else 'bytes'}" if length else "") + part


def _sampled(what: str, tests: Tests, part: Flags | slice, extent: str) -> Obligation:
    """Judge some columns of the t-tests."""
    if leaking := {name: test for name, test in tests.items() if test.confirmed[:, part].any()}:
        peak = max(test.confirmed[:, part].max() for test in leaking.values())
        detail = f"they depend on the {' and the '.join(leaking)}, with |t| up to {peak:,.1f}"
        return Obligation(what, Status.FAILED, detail)
    for name, test in tests.items():
        if peak := test.unresolved[:, part].max():
            detail = (
                f"Varying the {name} gave a peak of |t| = {peak:.1f}, which a second set "
                f"{SECOND_LOOKS[-1][0]} times as large neither confirmed nor refuted. "
                f"Run again with --traces {min(MAX_TRACES, 4 * test.traces)}."
            )
            return Obligation(what, Status.OPEN, detail)
    traces = min(test.traces for test in tests.values())
    smallest = max(test.resolution[0, part].max() for test in tests.values())
    size = f"{traces:,} traces, which would show a mean difference of {smallest:.2g}"
    return Obligation(what, Status.TESTED, extent.format(size))


def _first_order(
    evaluation: PowerEvaluation, model: LeakageModel, tests: Tests
) -> Iterator[Obligation]:
    what = f"{model.name}s at first order{on_length(evaluation.device)}"
    part = evaluation.holding(model)
    if not (count := int(part.sum())):
        yield Obligation(what, Status.PROVED, "no sample varies")
        return
    proved = 0 if leaks(tests) else int(evaluation.proof.proved[part].sum())
    extent = f"the mean and variance of {count:,} distinct samples, in {{}} bits"
    sampled = _sampled(what, tests, part, extent)
    if proved:
        detail = f"{proved:,} of the {count:,} distinct samples are independent of the secrets"
        yield Obligation(what, Status.PROVED, detail)
        yield from evaluation.proof.assumed
    if proved < count:
        yield sampled


def _higher_order(
    device: DeviceUnderTest, tested: Statistics, tests: Tests
) -> Iterator[Obligation]:
    model, (order, columns, _, span, distant_pairs) = device.setup.models[0], tested
    what = f"{model.name}s at {ORDINALS[order]} order{on_length(device)}"
    which = f"all {'pairs' if order == 2 else 'triples'} of its {len(columns):,} distinct samples"
    if span:
        which += f" that lie fewer than {span:,} apart"
    if span and order == 2 and model == VALUE:
        which += f", and the {distant_pairs:,} further pairs of results whose masks cancel in a bit"
    elif span:
        advice = "Give fewer --rounds, or move its marks closer together."
        yield Obligation(what, Status.OPEN, f"Only {which[4:]} were combined. {advice}")
    yield _sampled(what, tests, slice(None), which + ", in {} in their centred product")


def of_window(
    evaluation: PowerEvaluation, decided: Sequence[tuple[Statistics, Tests]]
) -> Iterator[Obligation]:
    device, (first_order, *higher_orders) = evaluation.device, decided
    for model in device.setup.models:
        yield from _first_order(evaluation, model, first_order[1])
    for tested, tests in higher_orders:
        yield from _higher_order(device, tested, tests)
    if evaluation.source.window.cut_short:
        detail = (
            f"The window was cut short at the limit of {device.setup.max_cycles:,} cycles. Give "
            "fewer --bytes or --shares, or test a part of it with --rounds."
        )
        yield Obligation(f"the rest of the window{on_length(device)}", Status.OPEN, detail)


def of_outside(
    device: DeviceUnderTest, source: TraceSource | None, toolchain: Toolchain
) -> Iterator[Obligation]:
    what, setup = f"outside the window{on_length(device)}", device.setup
    for unit, own in zip(setup.system.units, setup.unit_instructions, strict=True):
        is_sampled = not device.marked or setup.rounds or {*own} <= {*setup.marks.unit_starts}
        if unit.is_memory_mapped and not is_sampled:
            detail = "Only loads and stores out there reach it, so its work is not sampled."
            yield Obligation(f"{unit.name}, {what}", Status.OPEN, f"{detail} Move the marks.")
    if not (work := outside.find_work(device, source)):
        detail = f"secrets are only moved, shared and joined there, in {CALLS} calls"
        if device.skipped:
            detail += f" without `{device.skipped}`, which the first length covers"
        if device.setup.marks.unit_starts:
            detail += "; the unit's registers are sampled there too"
        yield Obligation(what, Status.TESTED, detail)
        return
    listing = FirmwareListing(device, toolchain)
    lines: dict[str, int] = {}
    for address in work:
        lines.setdefault(source_text(listing.location(address)), address)
    places = [f"`{listing.text(address)}` at {line}" for line, address in lines.items()]
    if len(places) > _MAX_LINES:
        places[_MAX_LINES:] = [f"and {len(places) - _MAX_LINES} more lines"]
    detail = (
        f"Secrets are worked on by {'; '.join(places)}. Mask that work, and put it in the window. "
        "If the compiler moved it past a mark, put the window in a function that is never inlined."
    )
    yield Obligation(what, Status.OPEN, detail)


def of_control(device: DeviceUnderTest, controls: Tests) -> Obligation:
    silent = [name for name, control in controls.items() if control.verdict is not Verdict.LEAK]
    if len(silent) < len(controls):
        silent = [name for name in silent if name not in device.ignored]
    if not silent:
        return Obligation("the control", Status.TESTED, "with the masks off, the window leaks")
    detail = (
        f"With the masks off, nothing in the window depends on the {' or the '.join(silent)}, "
        "so the test could not have failed. Put the window's marks around the rounds. "
        "If the code makes masks of its own, take them from `rng_word`, `randombytes` or `rand`, "
        "so that they can be turned off."
    )
    return Obligation("the control", Status.OPEN, detail)


def of_manifest(device: DeviceUnderTest, settings: PowerSettings) -> Iterator[Obligation]:
    impl = device.variant.impl
    if not impl.key_shared and KEY not in device.layout.varied:
        detail = "the key is not shared, by design, so it was not varied and is not protected"
        yield Obligation("`key_shared = false`", Status.ASSUMED, detail)
    if impl.secret_globals:
        detail = "This test varies only arguments; pass these secrets as arguments."
        yield Obligation(", ".join(impl.secret_globals), Status.OPEN, detail)
    if settings.highest_order(impl) <= impl.order < impl.shares - 1:
        detail = f"its {impl.shares} shares need not withstand a higher order"
        yield Obligation(f"`order = {impl.order}`", Status.ASSUMED, detail)
    if device.takes_masks and {"rand", "random"} & device.elf.symbols.keys():
        detail = "it gave 31 bits of the SoC's generator here; a C library's is no source of masks"
        yield Obligation("`rand` is uniform and secret", Status.ASSUMED, detail)


def claim(device: DeviceUnderTest, settings: PowerSettings, verdict: Verdict) -> str:
    """Return the verdict's sentence, which names each flag that narrowed it."""
    impl, models = device.variant.impl, [f"{model.name}s" for model in device.setup.models]
    extent = f"in {' and '.join(models)} at first order"
    if (order := settings.highest_order(impl)) > 1:
        extent += f", and in {models[0]} up to {ORDINALS[order]} order"
    secrets = " and the ".join(device.layout.varied)
    verb = "stays" if len(device.layout.varied) == 1 else "stay"
    sentence = (
        f"{str(verdict).capitalize()}: the claim is that the {secrets} {verb} hidden {extent}"
    )
    flags = settings.narrowing_flags(impl)
    return sentence + (f", as narrowed by {' '.join(flags)}." if flags else ".")
