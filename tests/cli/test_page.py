"""What a browser shows of a report."""

from fantosoc.report import page
from fantosoc.report.layout import Chart


def test_a_command_in_a_sentence_is_code_and_stays_text():
    shown = page.render("Title", ["Run `leak <b>power` now."], {})
    assert "<p>Run <code>leak &lt;b&gt;power</code> now.</p>" in shown


def test_a_logarithmic_axis_has_plain_numbers():
    chart = Chart(lambda axes: axes.semilogx([10, 25_000], [1, 0]), "traces", "rank")
    shown = page.render("Title", [chart], {})
    assert ">10,000<" in shown and "mathdefault" not in shown
