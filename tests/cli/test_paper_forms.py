import re

from hypothesis import given, settings
from hypothesis import strategies as st

from fantosoc.report import latex, markdown
from fantosoc.report.layout import Table, Verbatim, to_text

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
    assert r"100\% -{}-mine\par\smallskip" in lines and r"\begin{tabular}{lr}" in lines
    assert r"{[}a\_b\textbar{}c{]} & 1,024 \\" in lines


@settings(derandomize=True)
@given(TEXT)
def test_no_text_becomes_mark_up(text):
    table = [Table(["a", "b"], [[text, "2"]], "<>")]
    *_, row = markdown.render(table).splitlines()
    assert not set(re.sub(r"\\.", "", row)[1:-5]) & set("\\`*_[]<>|&~$#")
    row = latex.render(table).splitlines()[-4].removesuffix(r" & 2 \\")
    assert not set(re.sub(r"\\text[a-z]+{}|\\[&%$#_]|{[][*]?}", "", row)) & set("\\{}&%$#_^~[")


def test_a_table_for_a_paper_has_its_settings_beneath(fantosoc, tmp_path):
    impls = ("--impl=lbox", "--impl=table-x2", "--impl=parity", "--impl=table", "--bytes=32")
    outcome = fantosoc("bench", "--overview", *impls, "--markdown=-", "--latex", tmp_path / "t.tex")
    names = re.findall(r"^\| ([a-z]\S*) \|", outcome.out, re.MULTILINE)
    assert names == ["implementation", "table", "parity", "table-x2", "lbox"]
    for text in (outcome.out, (tmp_path / "t.tex").read_text()):
        assert re.search(
            r"Settings: cpu vexriscv; cache on;.* cflags -O2.*\n+.*Tools: fantosoc", text
        )
