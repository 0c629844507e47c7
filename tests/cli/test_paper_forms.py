import re
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fantosoc.report import latex, markdown
from fantosoc.report.layout import Table, Verbatim, to_text
from functions.specimens import CASES

TEXT = st.text(st.sampled_from("\\`*_[]<>|&~$#%^{}-+=1. \n\ra"), max_size=12)
REPORT = [
    Table(["name", "cycles"], [["[a_b|c]", "1,024"]], "<>", "100% --mine"),
    "A & B",
    Verbatim("f\n  from g"),
]


def test_text():
    assert to_text(REPORT) == (
        "100% --mine\nname     cycles\n-------  ------\n[a_b|c]   1,024\n\nA & B\nf\n  from g\n"
    )


def test_markdown():
    assert markdown.render(REPORT) == (
        "**100% --mine**\n\n| name | cycles |\n| --- | --: |\n| \\[a\\_b\\|c\\] | 1,024 |\n\n"
        "A \\& B\n\n    f\n      from g\n"
    )


def test_latex():
    lines = latex.render(REPORT).splitlines()
    assert r"\caption{100\% -{}-mine.}" in lines and r"{\small\begin{tabular}{lr}" in lines
    assert r"{[}a\_b\textbar{}c{]} & 1,024 \\" in lines


@settings(derandomize=True)
@given(TEXT)
def test_no_text_becomes_mark_up(text):
    table = [Table(["a", "b"], [[text, "2"]], "<>")]
    *_, row = markdown.render(table).splitlines()
    assert not set(re.sub(r"\\.", "", row)[1:-5]) & set("\\`*_[]<>|&~$#")
    row = latex.render(table).partition("\\midrule\n")[2].partition(r" & 2 \\")[0]
    assert not set(re.sub(r"\\text[a-z]+{}|\\[&%$#_]|{[][*]?}", "", row)) & set("\\{}&%$#_^~[")


def test_a_table_for_a_paper_has_its_settings_beneath(fantosoc, tmp_path):
    impls = ("--impl=lbox", "--impl=table-x2", "--impl=parity", "--impl=table", "--bytes=32")
    outcome = fantosoc("bench", "--overview", *impls, "--markdown=-", "--latex", tmp_path / "t.tex")
    names = re.findall(r"^\| ([a-z]\S*) \|", outcome.out, re.MULTILINE)
    assert names == ["implementation", "table", "parity", "table-x2", "lbox"]
    for text in (outcome.out, (tmp_path / "t.tex").read_text()):
        assert re.search(
            r"Settings: cpu vexriscv; isa rv32im; cache on;.* cflags -O2.*\n+.*Tools: fantosoc",
            text,
        )


def test_latex_has_no_hints_or_absolute_paths():
    notes = ["It varies; try --icache 8192. It is 3 cycles/byte.", "`fantosoc verify` runs all."]
    text = latex.render([REPORT[0], *notes, "See /home/a/f.c:3."], settings=["-I/opt/x/inc -O2"])
    assert "\nIt varies. It is 3 cycles/byte.\nSee f.c:3.\n-Iinc -O2\n" in text


@pytest.fixture
def table(fantosoc, tmp_path):
    impls = ("--impl=table", "--impl=parity", "--mode=ctr", "--bytes=32", "--bytes=16")
    assert fantosoc("bench", *impls, "--latex", tmp_path / "t.tex").status == 0
    return (tmp_path / "t.tex").read_text()


def test_one_table_has_lengths_as_columns_and_area_beside_speed_up(table):
    assert [table.count(part) for part in (r"\begin{tabular}", r"\caption", r"\label")] == [1] * 3
    assert r"implementation & 16 B & 32 B & code bytes & ALUTs & speed-up \\" in table
    assert re.search(r"^table & .* & 0 & 1\.00x", table, re.MULTILINE)
    assert re.search(r"^parity & .* & [1-9]\d & \d\.\d\dx", table, re.MULTILINE)
    assert not re.search(r"fantosoc [a-z]|-{}-inputs", table)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_compiles_within_the_margins(table, tmp_path):
    awkward = Table(["a", "b"], [["\\`*_[]<>|&~$#%^{}--", "1"], ["[x]", "*"]], "<>", "#1 & $2")
    body = table + latex.render([awkward, "A_b & c."])
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{start}\n{body}\\end{{document}}\n")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (result.returncode, "Overfull" in result.stdout) == (0, False), result.stdout


@pytest.mark.parametrize(
    ("suffix", "start"), [("pdf", b"%PDF"), ("png", b"\x89PNG"), ("svg", b"<?xml")]
)
def test_check_writes_a_page_and_its_figures(fantosoc, tmp_path, suffix, start):
    folder, page = CASES / "size-t-out", tmp_path / "page.html"
    outputs = ("--html", page, "--plot", tmp_path / f"f.{suffix}", "--latex=-")
    outcome = fantosoc("check", folder, "--cpu=vexriscv", *outputs)
    assert r"& speed-up & timing \\" in outcome.out and "no leak" in page.read_text()
    assert page.read_text().count("<svg") == 1
    assert (tmp_path / f"f.{suffix}").read_bytes().startswith(start)


def test_each_figure_gets_a_file(fantosoc, tmp_path):
    command = ("bench", "--with", CASES / "sign-api", "--bytes=8", "--plot")
    assert fantosoc(*command, tmp_path / "f.jpeg").status == 2
    assert fantosoc(*command, tmp_path / "f.svg").status == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["f-2.svg", "f-3.svg", "f.svg"]
