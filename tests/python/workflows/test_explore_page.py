"""The explorer's server, and its page in a real browser."""

import http.client
import json
import os
import shutil
import zipfile
from urllib.parse import quote, urlsplit

import psutil
import pytest
from config_samples import DENSE
from explorer import chromium, grab, serving, settle
from playwright.sync_api import expect

import llmsim
from llmsim._base.wording import figure

QUESTION = "?model=llama-3.1-8b&system=h100-sxm,b200-sxm&isl=1k&osl=256&gpus=2"
TAG = "<img src=x onerror=alert(1)>"
HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Ctrl-C ends it quietly, and it leaves nothing behind."""
    scratch, log = tmp_path_factory.mktemp("scratch"), tmp_path_factory.mktemp("log") / "errors"
    environment = os.environ | {"TMPDIR": str(scratch)}
    with log.open("w") as errors, serving(scratch, env=environment, stderr=errors) as running:
        yield running
    assert (running.returncode, log.read_text(), list(scratch.iterdir())) == (130, "", [])


@pytest.fixture(scope="module")
def window():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    with chromium() as opened:
        yield opened


@pytest.fixture
def page(server, window):
    """It must ask for nothing but our server, and run no script of a user's."""
    tab, asked, faults = window.new_page(), [], []
    tab.on("request", lambda request: asked.append(request.url))
    tab.on("websocket", lambda socket: asked.append(socket.url.replace("ws:", "http:")))
    tab.on("console", lambda message: message.type == "error" and faults.append(message))
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield tab
    tab.close()
    assert [url for url in asked if not url.startswith((server.url, "blob:", "data:"))] == []
    assert faults == []


def drawn(page):
    rows = page.locator("main .chart .vega-embed").evaluate("chart => chart.view.data('rows')")
    return [(row["system"], row["output_tok_s_per_gpu"]) for row in rows]


def expected(**changes):
    question = {"isl": "1k", "osl": 256, "gpus": 2} | changes
    return llmsim.frontier("llama-3.1-8b", ["h100-sxm", "b200-sxm"], **question)


def type_in(page, key, text):
    page.locator(f".{key} input").fill(text)
    page.keyboard.press("Enter")


def test_a_slider_moves_the_chart_and_the_address_restores_it(server, page, tmp_path):
    page.goto(server.url + QUESTION)
    settle(page)
    canvas = page.locator("main .chart canvas")
    before = canvas.screenshot()
    assert drawn(page) == [(p.system, p.output_tok_s_per_gpu) for p in expected().points]

    drag = grab(page, "isl")
    for share in (0.4, 0.5, 11 / 19):  # 8k is the twelfth of 20 stops.
        drag(share)
    # The button is still down.
    expect(page.locator(".verdict")).to_contain_text("8,192 tokens in")
    page.mouse.up()
    settle(page)
    points = expected(isl="8k").points
    assert drawn(page) == [(point.system, point.output_tok_s_per_gpu) for point in points]
    assert canvas.screenshot() != before

    # The fastest point stands clear of the others.
    fastest = max(points, key=lambda point: point.tok_s_per_user)
    place = page.locator("main .chart .vega-embed").evaluate(
        """({ view }, [x, y]) => ({
          x: view.scale("x")(x) + view.origin()[0] + view.padding().left,
          y: view.scale("y")(y) + view.origin()[1] + view.padding().top,
        })""",
        [fastest.tok_s_per_user, fastest.output_tok_s_per_gpu],
    )
    canvas.click(position=place)
    terms, speed = llmsim.estimate(fastest), f"{figure(fastest.tok_s_per_user)} tok/s/user"
    expect(page.locator(".point")).to_contain_text(speed)
    expect(page.locator(".memory")).to_contain_text(f"{terms.memory.weight_bytes / 1e9:.2f} GB")
    expect(page.locator(".steps canvas")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_text("Download deployment files").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        archive.extractall(tmp_path)
    saved = llmsim.estimate(scenario=tmp_path / "deployment/llmsim-prediction.yaml")
    assert (saved.system, saved.tp, saved.concurrency) == (
        terms.system,
        terms.tp,
        terms.concurrency,
    )

    page.wait_for_url(f"**point={points.index(fastest)}")
    page.reload()
    expect(page.locator(".point")).to_contain_text(speed)
    expect(page.locator(".isl input")).to_have_value("8k")


def test_bad_input_is_a_message_and_text_stays_text(server, page):
    message = page.locator(".message")
    page.goto(f"{server.url}{QUESTION}&weights={quote(TAG)}&tp={quote(TAG)}&colour=red")
    expect(message).to_contain_text("does not know: 'colour'")
    page.locator(".weights select").select_option(label="as released")
    expect(message).to_contain_text(TAG)
    type_in(page, "tp", "")
    expect(page.locator(".verdict")).to_contain_text("tok/s/GPU")
    expect(message.get_by_role("alert")).to_have_count(0)

    page.locator(".more select").select_option(label="--set")
    type_in(page, "set", "gpu.hbm_capacity=4GB")
    expect(message).to_contain_text("Nearest fix")
    expect(page.locator("canvas:visible, .tiles")).to_have_count(0)
    type_in(page, "set", "")

    def upload(name, content):
        file = {"name": name, "mimeType": "application/json", "buffer": content}
        page.locator("input[type=file]").set_input_files(file)

    upload("large.json", bytes(9 << 20))
    expect(message).to_contain_text("larger than the limit of 8 MiB")
    upload("broken.json", b'{"hidden_size": [')
    expect(message).to_contain_text("broken.json:1: is not valid JSON")
    upload(f"{TAG}.json", json.dumps(DENSE).encode())
    expect(page.locator(".verdict")).to_contain_text(f"{TAG}, 1,024 tokens in")
    expect(page.locator("main .chart canvas")).to_be_visible()
    settle(page)
    expect(page.locator("img")).to_have_count(0)
    page.wait_for_url("**model=upload:*")

    page.locator(".more select").select_option(label="--engine")
    page.locator(".engine select").select_option(label="roofline")
    expect(page.locator(".point")).to_contain_text("with roofline")
    page.get_by_text("Download deployment files").click()
    expect(page.locator(".files_note .error")).to_contain_text("roofline")


def test_the_ladder_follows_its_assumptions(server, page):
    page.goto(f"{server.url}keynote?system.scale_out.latency=10+us")
    expect(page.locator(".recipe")).to_contain_text("--set 'system.scale_out.latency=10 us'")
    expect(page.locator(".chart canvas")).to_be_visible()
    type_in(page, "system-scale_out-latency", "10")
    expect(page.locator(".message")).to_contain_text("unit")


def test_it_listens_only_on_the_loopback_address(server):
    sockets = psutil.Process(server.pid).net_connections()
    listening = [tuple(each.laddr) for each in sockets if each.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", urlsplit(server.url).port)]


@pytest.mark.parametrize(
    ("line", "headers", "status"),
    [
        ("GET /favicon.ico", {"Host": "localhost:PORT"}, 200),
        (
            "GET /favicon.ico",
            {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
            200,
        ),
        ("GET /", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}, 403),
        ("GET /", {"Host": "other.example:PORT"}, 403),
        ("GET /", {"Origin": "http://other.example"}, 403),
        ("GET /ws", HANDSHAKE | {"Origin": "http://other.example"}, 403),
        ("GET /ws", HANDSHAKE | {"Origin": "null"}, 403),
        ("GET /ws", HANDSHAKE | {"Host": "other.example", "Origin": "http://other.example"}, 403),
        ("POST /", {}, 405),
        ("GET /components/llmsim/x/y/z", {}, 404),
        ("GET /autoload.js", {}, 404),
        ("GET /static/../__init__.py", {}, 404),
        ("GET /static/js/%2e%2e/%2e%2e/__init__.py", {}, 404),
    ],
)
def test_it_answers_only_its_own_pages(server, line, headers, status):
    port = urlsplit(server.url).port
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    sent = {key: text.replace("PORT", str(port)) for key, text in headers.items()}
    connection.request(*line.split(), headers=sent)
    reply = connection.getresponse()
    connection.close()
    assert reply.status == status
    assert "default-src 'self'" in reply.headers["Content-Security-Policy"]
