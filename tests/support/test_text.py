"""Text is read as people save it, whatever the locale, and sources are never altered."""

import ast

import pytest

from fantosoc.errors import BadInput
from fantosoc.hdl.design import Design
from fantosoc.support import files, process
from fantosoc.support.resources import package_file
from fantosoc.support.user_python import ModelReference


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_marks_and_line_ends(encoding):
    assert files.decode_text("\ufeff\xe9\r\nb\rc\n".encode(encoding)) == "\xe9\nb\nc\n"


def model(tmp_path, content):
    (tmp_path / "model.py").write_bytes(content)
    return ModelReference.to_file(tmp_path / "model.py", "VALUE").loaded


@pytest.mark.parametrize(
    "content",
    [
        'VALUE = "\xe9"\r\n'.encode("utf-8-sig"),
        'VALUE = "\xe9"\r\n'.encode("utf-16"),
        b'# coding: latin-1\nVALUE = "\xe9"\n',
        b'# Ren\xe9\nVALUE = "\\xe9"\n',
    ],
)
def test_a_model_means_what_it_says(tmp_path, content):
    assert model(tmp_path, content) == "\xe9"


@pytest.mark.parametrize("content", [b'VALUE = "\xe9"\n', "VALUE = 12".encode("utf-16")[:-1]])
def test_a_model_that_cannot_be_decoded_is_refused(tmp_path, content):
    with pytest.raises(BadInput, match=r"model\.py"):
        model(tmp_path, content)


def test_rtl_is_copied_with_its_bytes(tmp_path):
    source = b'module m (output [7:0] o); assign o = "\xe9"; endmodule // Ren\xe9'
    (tmp_path / "m.v").write_bytes(source)
    (name,) = Design("m", (tmp_path / "m.v",)).copy_into(tmp_path)
    assert source in (tmp_path / name).read_bytes()


def test_no_module_reads_or_writes_in_the_encoding_of_the_locale():
    assert not [
        f"{path.name}:{call.lineno}"
        for path in package_file("").rglob("*.py")
        for call in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(call, ast.Call)
        and getattr(call.func, "attr", "") in ("read_text", "write_text")
        and ast.unparse(call.func.value) != "files"
        and "encoding" not in [keyword.arg for keyword in call.keywords]
    ]


def test_a_source_that_passes_through_a_tool_keeps_its_bytes():
    assert files.encode_text(process.run(["printf", r"Ren\351"]).stdout) == b"Ren\xe9"
