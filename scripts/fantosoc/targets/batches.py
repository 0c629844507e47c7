"""Many calls of a [[function]] in one request. See sw/apps/runner/jobs/function/batch.c."""

from collections.abc import Iterator, Sequence

from fantosoc.catalog.c_function import CallOperation
from fantosoc.catalog.function import Values
from fantosoc.firmware.runner import BATCH_JOB
from fantosoc.soc.protocol import Request
from fantosoc.targets.session import Session
from fantosoc.targets.simulated import SimulatedConsole

_MOST_BYTES = 16_384  # of frames at once, so that progress shows


def _groups(frames: Sequence[bytes], room: int) -> Iterator[list[bytes]]:
    group: list[bytes] = []
    for frame in frames:
        if group and max(map(len, [frame, *group])) * (len(group) + 1) > room:
            yield group
            group = []
        group.append(frame)
    yield from [group] * bool(group)


def _exchanged(session: Session, content: bytes, settings: tuple[int, int]) -> bytes:
    if not isinstance(session.console, SimulatedConsole):
        return session.exchange(Request(data=content, settings=settings), calls=settings[0]).data
    simulator, address = session.console.simulator, session.runner.message_address
    simulator.write_ram(address, content)
    session.exchange(Request(settings=settings), len(content), calls=settings[0])
    return simulator.read_ram(address, len(content))


def replies(session: Session, frames: Sequence[bytes]) -> Iterator[bytes]:
    """Each frame after its call. Every one must fit the runner's buffer."""
    for group in _groups(frames, min(session.capacity, _MOST_BYTES)):
        step = max(map(len, group))
        content = b"".join(frame.ljust(step, b"\0") for frame in group)
        with session.unlogged():
            content = _exchanged(session, content, (len(group), step))
        for at, frame in enumerate(group):
            session.check_conduct(frame, reply := content[at * step :][: len(frame)])
            yield reply


def compute_each(session: Session, calls: Sequence[Values]) -> Iterator[Values | None]:
    """The outputs of each call, with any job; None if it is too large for the RAM."""
    operation = session.variant.operation
    if not isinstance(operation, CallOperation):
        yield from map(session.compute, calls)
        return
    frames = [operation.request(inputs).data for inputs in calls]
    batched = replies(session, [frame for frame in frames if len(frame) <= session.capacity])
    for inputs, frame in zip(calls, frames, strict=True):
        if len(frame) > session.capacity:
            yield None
        elif session.runner.job == BATCH_JOB:
            yield operation.outputs(next(batched))
        else:
            with session.unlogged():
                outputs = session.compute(inputs)
            yield outputs
