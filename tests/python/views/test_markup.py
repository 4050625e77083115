"""Text from a user stays text in every kind of HTML."""

import json
import re

import altair as alt

from llmsim._views import page, renderer
from llmsim._views.blocks import Bullets, Scatter, Table, Verbatim, to_html
from llmsim._views.charts.saving import draw_and_save

TEXT = "</script><i>{{ 1 }}&"
ESCAPED = "&lt;/script&gt;&lt;i&gt;{{ 1 }}&amp;"
BLOCKS = [
    TEXT,
    Table(TEXT, [TEXT], ">", [[TEXT]], TEXT),
    Bullets(TEXT, [TEXT]),
    Verbatim(TEXT, TEXT),
]
CHART = alt.Chart(alt.InlineData(values=[{"x": 1}]), title=TEXT).mark_point()


def test_a_notebook_view():
    html = to_html([*BLOCKS, Scatter("x", "y", {})], chart_svg="<svg/>")
    assert (html.count(ESCAPED), "<i>" in html, "<svg/>" in html) == (9, False, True)


def test_a_page(monkeypatch):
    monkeypatch.setattr(page, "runtime_script", lambda: "1<2")
    parts = [page.Tiles([page.Tile(TEXT, TEXT, TEXT)]), page.Folded(TEXT, BLOCKS)]
    html = page.page_html(TEXT, {TEXT: [*parts, page.Figure({TEXT: CHART}, [{"name": TEXT}])]})
    assert (html.count(ESCAPED), "<i>" in html, "<script>1<2</script>" in html) == (18, False, True)
    data = json.loads(re.search('application/json">(.*?)</script>', html)[1])
    assert (data["views"][0]["title"], data["datasets"]["rows"]) == (TEXT, [{"name": TEXT}])


def test_a_chart(monkeypatch, tmp_path):
    monkeypatch.setattr(renderer, "runtime_script", lambda: "1<2")
    draw_and_save(lambda: CHART, tmp_path / "chart.html")
    html = (tmp_path / "chart.html").read_text()
    assert (html.count("</script>"), "<i>" in html, "<script>1<2</script>" in html) == (
        2,
        False,
        True,
    )
