"""The page, in the Chromium on PATH."""

import os
import shutil
import unicodedata

import pytest
from playwright.sync_api import expect, sync_playwright

FACT, WHO = "훈민정음은 세종이 만들었다.", "훈민정음은 누가 만들었나?"
MARKUP = '<img src=x onerror="document.title=1"><b>굵게</b>'
KEY = "0123456789abcdef"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

pytestmark = pytest.mark.skipif(
    not CHROMIUM and os.environ.get("CI") != "true", reason="needs chromium on PATH"
)


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "CI must install Chromium"
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture(scope="module")
def server(start):
    return start()


@pytest.fixture
def visit(browser, server):
    """Open the page. It must raise no error, and fetch nothing but from its own server."""
    faults, pages = [], []

    def open_page(url=server.url, locale="ko-KR", **options):
        pages.append(page := browser.new_page(locale=locale, **options))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        page.on("request", lambda r: r.url.startswith(url) or faults.append(r.url))
        with page.expect_response("**/health"):
            page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


def ask(page, question, text=None):
    if text is not None:
        page.fill("#text", text)
    page.fill("#question", question)
    page.press("#question", "Enter")


def before_the_mark(page):
    return page.locator("mark").evaluate("mark => mark.previousSibling.data")


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_the_highlight_after_emoji_and_markup(visit, form):
    lead, name, tail = (
        unicodedata.normalize(form, each)
        for each in (
            f"👨‍👩‍👧 😀𠮷 {MARKUP} 세종시는 도시다.\n\n훈민정음은 ",
            "세종",
            "이 만들었다.",
        )
    )
    ask(page := visit(), WHO, lead + name + tail)
    expect(page.locator("mark")).to_have_text(name)
    assert before_the_mark(page) == lead
    assert page.text_content("#passage") == lead + name + tail
    assert page.locator("main img, main b").count() == 0
    expect(page.locator(".confidence")).to_contain_text("%")


def test_by_keyboard_alone_with_a_runner_up(visit):
    page = visit(locale="en-GB")
    text = "The tower opened in 1889. The bridge opened in 1894. The hall opened in 1871."
    for _ in range(3):  # the language, the source, the text
        page.keyboard.press("Tab")
    page.keyboard.insert_text(text)
    page.keyboard.press("Tab")
    page.keyboard.type("When did the tower open?\n")
    expect(page.locator("mark")).to_have_text("1889")
    for _ in range(4):  # Ask, the passage, the answer, the first runner-up
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    second = page.locator("#choices button").nth(1)
    expect(second).to_have_attribute("aria-pressed", "true")
    assert page.text_content("mark") == second.locator("span").text_content() != "1889"
    assert page.text_content("#passage") == text


def test_enter_during_composition_does_not_submit(visit):
    page = visit()
    page.fill("#text", FACT)
    page.fill("#question", "훈민정음은 누가 만들었")
    idle = page.text_content("#status")
    method = page.context.new_cdp_session(page)
    method.send("Input.imeSetComposition", {"text": "나", "selectionStart": 1, "selectionEnd": 1})
    page.keyboard.press("Enter")
    method.send("Input.insertText", {"text": "나"})
    # Safari's order: the composition has ended, and only the key code tells.
    safari = {"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 229}
    method.send("Input.dispatchKeyEvent", safari)
    assert page.text_content("#status") == idle
    with page.expect_request("**/ask") as request:
        page.keyboard.press("Enter")
    assert request.value.post_data_json["question"] == "훈민정음은 누가 만들었나"
    expect(page.locator("mark")).to_have_text("세종")


def test_no_answer_in_both_languages(visit):
    ask(page := visit(), "대통령은 누구인가?", "사과는 빨갛다.")
    expect(page.locator(".none")).to_have_text("답 없음")
    assert page.locator("mark").count() == 0
    page.get_by_role("button", name="English").click()
    expect(page.locator(".none")).to_have_text("No answer")
    expect(page.locator("html")).to_have_attribute("lang", "en")
    page.get_by_role("button", name="Show the closest guess").click()
    expect(page.locator("#status")).to_contain_text("Only a guess")


@pytest.mark.parametrize(("locale", "answer"), [("ko", "7권"), ("en", "seven")])
def test_the_example(visit, locale, answer):
    page = visit(locale=locale)
    page.click("#example")
    expect(page.locator("mark")).to_contain_text(answer)
    assert all(page.locator("[data-words]").all_text_contents())


def test_dropped_and_chosen_files(visit):
    page = visit()
    name, lead = "<b>😀.txt", f"😀 {MARKUP}\r\n\r\n훈민정음은 "
    transfer = page.evaluate_handle(
        "([name, text]) => { const t = new DataTransfer(); t.items.add(new File([text], name));"
        " return t }",
        [name, lead + "세종이 만들었다."],
    )
    page.dispatch_event("main", "drop", {"dataTransfer": transfer})
    page.set_input_files("#picker", {"name": "빈.txt", "mimeType": "text/plain", "buffer": b""})
    ask(page, WHO)
    expect(page.locator("#status")).to_contain_text("빈.txt: is empty")
    page.get_by_role("button", name="빼기: 빈.txt").click()
    ask(page, WHO)
    expect(page.locator("mark")).to_have_text("세종")
    assert before_the_mark(page) == lead
    expect(page.locator("#details")).to_contain_text(name)
    assert page.locator("main img, main b").count() == 0


def test_a_long_text_at_phone_width(visit):
    page = visit(viewport={"width": 320, "height": 568}, is_mobile=True)
    filler = "😀 오늘은 날씨가 맑다.\n" * 600
    text = f"{filler}{'w' * 200}\n\n{FACT}\n\n{filler}"
    page.locator("#text").evaluate("(area, text) => area.value = text", text)  # `fill` is slow
    ask(page, WHO)
    expect(page.locator("mark")).to_have_text("세종")
    expect(page.locator("#best")).to_be_in_viewport()
    expect(page.locator("mark")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_served_documents_behind_a_key(visit, start, notice):
    page = visit(start(notice, DOKHAE_API_KEY=KEY).url)
    expect(page.get_by_label("서버의 문서")).to_be_checked()
    page.fill("#key", "열쇠")
    ask(page, "대출 기간은 며칠인가?")
    expect(page.locator("#status")).to_contain_text("API 키가 없거나 틀렸습니다")
    page.fill("#key", KEY)
    page.press("#key", "Enter")
    expect(page.locator("mark")).to_have_text("14일")
    expect(page.locator("#details")).to_contain_text("notice.txt")


def test_an_answer_without_offsets_is_not_marked_in_the_text(visit):
    place = dict.fromkeys(["start", "end", "source", "page"])
    answer = {"text": "임금", "score": 0.8, **place, "evidence": FACT}
    page = visit()
    page.route("**/ask", lambda route: route.fulfill(json={"answers": [answer]}))
    ask(page, WHO, f"봄이 왔다. {FACT}")
    expect(page.locator("#unquoted")).to_be_visible()
    assert (page.text_content("#best"), page.text_content("#passage")) == ("임금", FACT)
    assert page.locator("mark").count() == 0
