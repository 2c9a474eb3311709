"""The page in headless Chromium, against the real command."""

import http.client
import json
import os
import re
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from disco_ner import Document, read, write
from tests.samples import marked_up

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

TEXT = "😀 <b>x</b> seen.\r\nLeft hip and knee pain today.\r\nNo rash."
QUIET = (
    "--disable-quic --disable-background-networking --disable-component-update --disable-sync --no-first-run"
)


class Review:
    def __init__(self, folder):
        self.folder, self.output = folder, folder / "corrected.jsonl"
        self.start()

    def start(self):
        options = ["--terminology", self.folder / "terms.tsv", "--add-labels", "Drug", "--device", "cpu"]
        command = [
            sys.executable,
            "-m",
            "disco_ner",
            "review",
            self.folder / "notes.jsonl",
            "-o",
            self.output,
        ]
        self.process = subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().strip()

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("the review page's tests need chromium on the path")
    with playwright.sync_playwright() as driver:
        root = hasattr(os, "geteuid") and os.geteuid() == 0
        yield driver.chromium.launch(executable_path=chromium, args=QUIET.split(), chromium_sandbox=not root)


@pytest.fixture
def review(tmp_path):
    notes = [Document("<i>1", TEXT, []), Document("2", "He denies fever."), marked_up("[Gout].", "3")]
    write(notes, tmp_path / "notes.jsonl")
    (tmp_path / "terms.tsv").write_text("C1\tHip pain\nC2\tKnee pain\nC3\tFever\nC4\tCoxalgia\n")
    yield (running := Review(tmp_path))
    running.kill()


def opened(browser, review):
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.on("pageerror", lambda error: pytest.fail(str(error)))
    page.on("request", lambda request: request.url.startswith(review.address) or pytest.fail(request.url))
    page.goto(review.address)
    expect(page.locator("#title")).not_to_be_empty()
    return page


def press(page, keys, chosen=None):
    for key in keys.split():
        page.keyboard.press(key)
    if chosen:
        expect(page.locator("#entity strong")).to_have_text(chosen)


def drag(page, words):
    """Over some words that are in one text node."""
    script = """words => {
        const walker = document.createTreeWalker(document.querySelector("#text"), NodeFilter.SHOW_TEXT);
        while (!walker.nextNode().data.includes(words));
        const [range, at] = [new Range(), walker.currentNode.data.indexOf(words)];
        range.setStart(walker.currentNode, at + 1);
        range.setEnd(walker.currentNode, at + words.length - 1);
        return range.getBoundingClientRect().toJSON();
    }"""
    box = page.evaluate(script, words)
    page.mouse.move(box["left"], box["top"] + 8)
    page.mouse.down()
    page.mouse.move(box["right"], box["top"] + 8)
    page.mouse.up()


def test_every_kind_of_edit(browser, review):
    page = opened(browser, review)
    assert page.locator("#text").text_content() == TEXT
    assert page.locator("#title").text_content() == "<i>1"
    drag(page, "knee pain")
    press(page, "e", "knee pain")
    expect(page.locator("#entity")).to_contain_text("C2 Knee pain")
    press(page, "ArrowLeft ArrowLeft s", "hip … pain")
    press(page, ",", "Left hip … pain")
    press(page, ". ]", "hip and … pain")
    press(page, "[ ArrowRight ArrowRight ArrowRight ArrowRight f", "hip … pain today")
    press(page, "x 3 8", "hip … pain")
    press(page, "c")
    page.locator("#search input").fill("coxalgia")
    press(page, "Enter")
    expect(page.locator("#entity")).to_contain_text("C4 Coxalgia")
    press(page, "ArrowDown")
    drag(page, "rash")
    press(page, "e 0", "rash")
    press(page, "d")
    expect(page.locator("#text b", has_text="rash")).to_have_count(0)
    press(page, "z y z", "rash")
    page.locator("#text b", has_text="knee").click(position={"x": 8, "y": 8})
    press(page, "c", "knee pain")
    page.get_by_role("option", name="No concept").click()
    press(page, "Enter")
    expect(page.locator("#title")).to_have_text("2")

    (note,) = read(review.output)
    assert (note.text, [(e.text, e.label, e.concept_ids, e.score) for e in note.entities]) == (
        TEXT,
        [
            ("hip pain", "Disorder", ["C4"], None),
            ("knee pain", "Disorder", [], None),
            ("rash", "Drug", [], None),
        ],
    )
    assert note.entities[0].attributes == {"assertion": "possible", "subject": "patient", "time": "past"}
    assert note.entities[2].attributes["assertion"] == "absent"

    expect(page.locator("#text [data-caption]")).to_have_attribute("data-caption", "Disorder · C3 · absent")
    press(page, "j d Enter u")
    expect(page.locator("#title")).to_have_text("3")
    expect(page.locator("#progress")).to_have_text("2 of 3 accepted")
    expect(page.locator("#score")).to_contain_text(re.compile(r"Entities found\d+% of 3"))
    assert [(note.id, note.annotated, len(note.entities)) for note in read(review.output)][1] == (
        "2",
        True,
        0,
    )


def test_a_second_tab_and_a_killed_server_lose_nothing(browser, review):
    first, second = opened(browser, review), opened(browser, review)
    drag(first, "knee pain")
    press(first, "e", "knee pain")
    drag(second, "rash")
    press(second, "e")
    expect(second.locator("#message")).to_contain_text("another tab")
    expect(second.locator("#text b.in")).to_have_count(2)

    address = review.address
    review.kill()
    press(first, "d")
    expect(first.locator("#saved")).to_have_text("Not saved")
    assert not review.output.exists()
    review.start()
    assert review.address == address
    expect(opened(browser, review).locator("#text b.in")).to_have_count(2)
    press(first, "Enter")
    expect(first.locator("#title")).to_have_text("2")
    assert [entity.text for note in read(review.output) for entity in note.entities] == ["knee pain"]
    assert b"knee" not in (review.folder / "corrected.jsonl.review").read_bytes().replace(b"Knee pain", b"")


def test_it_answers_only_its_own_page(review, cli):
    address = urlsplit(review.address)

    def status(path, **headers):
        connection = http.client.HTTPConnection(address.netloc)
        connection.request("POST", path, json.dumps({"kind": "accept", "revision": 0}), headers)
        return connection.getresponse().status

    own = f"{address.path}api/notes/0"
    assert address.hostname == "127.0.0.1"
    assert [
        status("/api/notes/0"),
        status(own, Host="a.invalid"),
        status(own, Origin="http://a.invalid"),
    ] == [403] * 3
    assert not review.output.exists()
    assert (status(own), status(own), status(own[:-1] + "9")) == (200, 409, 400)
    assert "Another run is writing" in cli("review", review.folder / "notes.jsonl", "-o", review.output).err
