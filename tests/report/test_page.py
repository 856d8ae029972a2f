"""The page, as a real browser lays it out."""

import html
import json
import os
import re
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from grambits.formats.loading import parse_grammar
from grambits.judging.comparing.compare import compare
from grambits.report.comparison_page import comparison_page

NAME = "</td><img src=x>{{ 1 + 1 }} $\\oops$"
WORDS = ["<script>alert(1)</script>", "=1+1", "\\end{tabular}", "';halt."]

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --dump-dom"
)
# The page itself may run no script, so a frame around it takes the measurements.
FRAME = """<iframe src="page.html" width="1200" height="2000" onload="
  const page = this.contentDocument, all = (what, root = page) => [...root.querySelectorAll(what)];
  const box = node => node.getBoundingClientRect();
  document.querySelector('pre').textContent = JSON.stringify({
    verdict: page.querySelector('#verdict').innerText,
    active: all('script, img, link, iframe').length,
    loaded: this.contentWindow.performance.getEntriesByType('resource').length,
    bars: all('.bar').map(bar => all('span', bar).reduce((sum, part) => sum + box(part).width, 0)),
    curveHeight: box(page.querySelector('#curve svg')).height,
    leaves: all('.token').sort((a, b) => box(a).left - box(b).left).map(leaf => leaf.innerText),
    roots: all('.tree > .node').length,
    cells: all('body > div > table td').map(cell => cell.innerText),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  })"></iframe><pre></pre>"""


@pytest.fixture(scope="module")
def comparison():
    first, *others = map(json.dumps, WORDS)
    grammar = parse_grammar(f"S -> A {' '.join(others)} E | 'x'\nA -> {first}\nE ->")
    return compare({NAME: grammar}, [WORDS] * 12 + [["y"]], curve=True)


@pytest.fixture(scope="module")
def seen(comparison, tmp_path_factory):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        pytest.skip("chromium is not on the PATH")
    folder = tmp_path_factory.mktemp("page")
    (folder / "page.html").write_text(comparison_page(comparison), "utf-8")
    (folder / "index.html").write_text(FRAME, "utf-8")
    flags = [*FLAGS.split(), f"--user-data-dir={folder / 'profile'}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")  # Chromium refuses to start as root otherwise.
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            command = [browser, *flags, f"http://127.0.0.1:{server.server_port}/"]
            dom = subprocess.run(command, capture_output=True, timeout=120, check=True).stdout
        finally:
            server.shutdown()
    return json.loads(html.unescape(re.search("<pre>(.*)</pre>", dom.decode())[1]))


def test_it_loads_nothing_and_users_text_stays_text(seen):
    assert (seen["active"], seen["loaded"]) == (0, 0)
    assert "No grammar beats" in seen["verdict"]
    assert NAME in seen["cells"]


def test_the_bars_are_to_scale(seen, comparison):
    totals = [entry.total_bits for entry in comparison.ranking]
    assert seen["bars"][-1] > 300
    assert seen["bars"] == pytest.approx([seen["bars"][-1] * t / totals[-1] for t in totals], abs=1)


def test_the_curve_and_the_tree_are_drawn_inside_the_window(seen):
    assert seen["curveHeight"] > 200
    assert (seen["roots"], seen["leaves"], seen["overflow"]) == (1, WORDS, 0)


def test_the_same_comparison_gives_the_same_page(comparison):
    assert comparison_page(comparison) == comparison_page(comparison)


def test_a_page_needs_neither_a_curve_nor_a_covered_sentence():
    page = comparison_page(compare(parse_grammar("S -> 'a'"), ["b"]))
    assert "0/1 covered" in page
    assert "<svg" not in page
    assert "<figure" not in page
