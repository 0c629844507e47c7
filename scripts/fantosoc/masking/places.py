"""Finds the expression in a description that is making a gate."""

import ast
import contextlib
import itertools
from types import CodeType, FrameType

from fantosoc.errors import BadInput
from fantosoc.masking.circuit import Place
from fantosoc.support import files


class Places:
    def __init__(self) -> None:
        self._known: dict[tuple[int, int], tuple[Place, CodeType]] = {}
        self._lines: dict[str, list[bytes]] = {}

    def of(self, frame: FrameType) -> Place:
        # A code object is slow to hash. The entry holds it, so its identity is not reused.
        key = (id(frame.f_code), frame.f_lasti)
        if key not in self._known:
            self._known[key] = (self._look_up(frame), frame.f_code)
        return self._known[key][0]

    def _source(self, file: str) -> list[bytes]:
        if file not in self._lines:
            self._lines[file] = []
            with contextlib.suppress(BadInput):
                self._lines[file] = files.read_text(file).encode().split(b"\n")
        return self._lines[file]

    def _look_up(self, frame: FrameType) -> Place:
        code = frame.f_code
        first, last, start, end = next(
            itertools.islice(code.co_positions(), frame.f_lasti // 2, None)
        )
        lines = self._source(code.co_filename)[(first or 1) - 1 : last]
        if lines:
            lines[-1] = lines[-1][:end]
            lines[0] = lines[0][start:]
        text = " ".join(files.decode_text(b" ".join(lines)).split())
        place = Place(code.co_filename, frame.f_lineno, text)
        with contextlib.suppress(SyntaxError):
            match ast.parse(text).body:
                case [ast.Expr(ast.BinOp(left, _, right)) | ast.AugAssign(left, _, right)]:
                    return place._replace(operands=(ast.unparse(left), ast.unparse(right)))
        return place
