"""The playground and the API reference in a browser. Each test checks a group of things, to share a page."""

import json
import re
import shlex
from urllib.parse import urlencode

import pytest

from verlan.document import Entity
from verlan.formats.jsonl import read_jsonl
from verlan.server.api import create_app

expect = pytest.importorskip("playwright.sync_api", reason="browser tests need the playwright package").expect
expect.set_options(timeout=30_000)

FRENCH, ENGLISH = "jadore ce film et le chat aussi", "i dont kno why ppl r so mad"
WIDE, PHONE = {"width": 1200, "height": 700}, {"width": 360, "height": 700}
TOKEN = "0123456789abcdef"


class WithLearnedLayers:
    """Whatever its model, it finds `Marseille`, and is 75% sure that each word depends on the next."""

    def __init__(self, pipeline):
        self.pipeline = pipeline

    def __getattr__(self, name):
        return getattr(self.pipeline, name)

    def pipe(self, texts, **options):
        for document in self.pipeline.pipe(texts, **options):
            for sentence in document.sentences:
                sentence.entities = [
                    Entity("LOC", token.start, token.end, token.text, "Marseille", range(at, at + 1), 0.5)
                    for at, token in enumerate(sentence.tokens)
                    if token.text == "marseille"
                ]
                for number, word in enumerate(sentence.ud_words, 1):
                    is_last = number == len(sentence.ud_words)
                    word.head, word.deprel = (0, "root") if is_last else (number + 1, "det")
                    word.confidence = 0.75
            yield document


@pytest.fixture(scope="module")
def app(pipelines):
    return create_app({**pipelines, "mine": WithLearnedLayers(pipelines["fr"])})


@pytest.fixture(scope="module")
def site(browser, serving, app):
    with (
        serving(app) as url,
        browser.new_context(base_url=url, locale="fr-FR", viewport=WIDE, has_touch=True) as context,
    ):
        yield context, url


@pytest.fixture
def page(site):
    """An empty tab, which must keep to its security policy and to its own server."""
    context, url = site
    problems = []
    with context.new_page() as page:
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda line: "Content Security" in line.text and problems.append(line.text))
        page.on("request", lambda request: url in request.url or problems.append(request.url))
        yield page
    assert problems == []


def visit(page, text, **choices):
    page.goto(f"/#{urlencode({'text': text, **choices})}")
    page.wait_for_selector(".tree")


def shows(page, document):
    expect(page.locator("#post")).to_have_value(document.text)
    expect(page.locator("#standard[aria-busy=false]")).to_have_text(document.normalized)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def leaves(page):
    return page.locator(".tree .leaf > text:not(.gloss)").all_text_contents()


def lit(page):
    return page.locator("#mirror mark").all_text_contents()


def saved(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).first.click()
    return download.value.path()


def test_corrections_and_trees_are_shown_explained_and_downloaded(page, pipelines, axe, dictate):
    dictate("(SENT (VN (CLS-SUJ j') (V adore)) (NP-OBJ (DET ce) (NC film)))")
    document = pipelines["fr"]("jadore ce film")
    (sentence,) = document.sentences
    visit(page, document.text)
    change = sentence.tokens[0].change
    assert page.locator(".link .norm").all_text_contents() == ["j'adore", "ce", "film"]
    typed, _, confidence = page.locator(".link.changed > *").all_text_contents()
    assert typed == "jadore" and int(confidence[:-1]) == pytest.approx(100 * change.confidence, abs=1)
    noisiness = pipelines["fr"].noisiness.score(document.text)
    assert page.text_content("#noisiness b") == f"{noisiness:.1f}"
    assert leaves(page) == ["jadore", "ce", "film"]

    assert page.text_content(".tag:has-text('DET') title") == "determiner"
    page.hover(".phrase:has-text('NP-OBJ')")
    assert lit(page) == ["ce film"]
    assert page.locator("#facts .label").all_text_contents() == ["NP", "OBJ"]
    assert "noun phrase" in page.text_content("#facts") and "direct object" in page.text_content("#facts")
    page.click(".link.changed")
    assert page.locator("#facts .label").all_text_contents() == [change.kind, "CLS", "V"]
    assert "lemma adorer" in page.text_content("#facts")
    expect(page.locator(".link.changed")).to_have_accessible_name(re.compile("jadore.*j'adore"))
    expect(page.locator(".link.changed")).to_have_accessible_description(re.compile("pronoun"))
    assert axe(page) == []

    assert saved(page, "Brackets").read_text("utf-8") == f"{sentence.tree}\n"
    assert next(read_jsonl(saved(page, "JSON"))).sentences[0].tree == sentence.tree
    button(page, "Standard").click()
    assert leaves(page) == ["j'", "adore", "ce", "film"]
    assert saved(page, "SVG").read_text("utf-8") == sentence.normalized_tree._repr_svg_()

    labels = page.evaluate(
        """async () => {
            const { explain } = await import("/static/meanings.js");
            const ask = async (lang) => (await fetch(`/api/meanings/${lang}`)).json();
            const [fr, en] = [await ask("fr"), await ask("en")];
            return [[fr, "tags", "P+D+NC"], [fr, "tags", "CS+CLS-SUJ"], [en, "tags", "-LRB-"],
                [en, "phrases", "PP-LOC-PRD"], [en, "relations", "nmod:tmod"], [en, "tags", "constructor"],
            ].map((asked) => explain(...asked).map((part) => part.label).join(" "));
        }"""
    )
    assert labels == ["P+D NC", "CS CLS SUJ", "-LRB-", "PP LOC PRD", "nmod", ""]


def test_dependencies_and_entities_are_shown_when_the_model_has_them(page, pipelines):
    document = pipelines["fr"]("le chat dort a marseille")
    (sentence,) = document.sentences
    visit(page, document.text, lang="fr")
    assert ("Entities" in page.locator("h3").all_text_contents()) == ("entities" in pipelines["fr"].layers)
    assert page.locator(".arc > text").all_text_contents() == [word.deprel for word in sentence.ud_words]
    with page.expect_download() as download:
        page.locator(".dependencies").get_by_role("button", name="SVG").click()
    assert download.value.path().read_text("utf-8") == sentence.to_dependency_svg()

    button(page, "mine").click()
    expect(page.locator(".entities .entity")).to_have_text("marseille LOC 50%")
    assert "mean confidence 75%" in page.text_content(".dependencies")
    assert page.locator(".arc.doubtful").count() == len(sentence.ud_words)
    page.locator(".arc > text").first.click()
    assert lit(page) == ["le"] and "detdeterminer75% sure" in page.text_content("#facts")
    page.keyboard.press("ArrowUp")
    assert lit(page) == ["chat"]


def test_markup_stays_text_and_hovering_lights_the_right_characters_after_emoji(page, pipelines, dictate):
    dictate("(SENT (NP-SUJ (DET le) (NC chat)) (VN (V dort)))")
    document = pipelines["fr"]("😂👨‍👩‍👧 <i>ok</i> <img src=x onerror=alert(1)>\n🇫🇷 le chat dort")
    visit(page, document.text, lang="fr")
    assert leaves(page) == [token.text for sentence in document.sentences for token in sentence.tokens]
    phrase, card = document.sentences[-1].tree.phrases()[-2], page.locator(".sentence").last
    card.locator(".phrase").nth(-2).hover()
    assert lit(page) == [document.text[slice(*phrase.span)]]
    assert tuple(card.locator(".tree .leaf.lit > text:not(.gloss)").all_text_contents()) == phrase.leaves
    page.locator(".phrase").first.hover()
    assert page.locator("main i, main img").count() == 0
    page.hover(".brand")
    expect(page.locator("mark, .lit")).to_have_count(0)


def test_the_language_is_found_and_a_wrong_or_unknown_one_is_pointed_out(page, pipelines):
    page.goto("/")
    expect(page.locator("#models .found")).to_have_text("French")
    page.fill("#post", ENGLISH)
    shows(page, pipelines["en"](ENGLISH))
    assert page.text_content("#models [aria-pressed=true]") == "Automatic"

    page.get_by_role("button", name="English").click()
    page.fill("#post", FRENCH)
    expect(page.get_by_role("alert")).to_contain_text("This looks like French.")
    button(page, "Read it as French").click()
    shows(page, pipelines["fr"](FRENCH))
    assert page.text_content("#notices") == ""

    button(page, "Automatic").click()
    page.fill("#post", "ich habe heute leider keine Zeit für dich")
    expect(page.get_by_role("alert")).to_contain_text("German, for which this server has no model")
    assert leaves(page) == []
    button(page, "Read it as English").click()
    page.wait_for_selector(".tree")


def test_a_reload_back_and_another_example_keep_the_text(page, pipelines):
    document = pipelines["fr"]("100% du chat & #moi + toi = 😂\nsa va ?")
    visit(page, "bonjour", lang="fr")
    page.fill("#post", document.text)
    shows(page, document)
    button(page, "Standard").click()
    page.reload()
    shows(page, document)
    assert page.locator("button[aria-pressed=true]").all_text_contents() == ["French", "Standard"]

    for come_back in (page.go_back, button(page, "Back to my text").click):
        button(page, "Another example").click()
        assert page.input_value("#post") != document.text
        come_back()
        shows(page, document)
    page.fill("#post", FRENCH)
    page.get_by_role("link", name="API").click()
    page.wait_for_selector("#analyse")
    page.go_back()
    shows(page, pipelines["fr"](FRENCH))


def test_the_keyboard_reaches_words_and_phrases_and_a_click_pins_without_moving_the_page(page, dictate):
    dictate("(SENT (VN (CLS-SUJ il) (V aime)) (NP-OBJ (DET ce) (NC film)) (PONCT .))")
    visit(page, "il aime ce film.\n" * 8 + "elle mange une pomme.\n" * 8, lang="mine")
    button(page, "↓ JSON").focus()
    steps = {
        "Tab": "il",
        "End Tab Tab ArrowRight ArrowRight": "ce",
        "ArrowUp": "ce film",
        "ArrowUp ": "il aime ce film.",
        "ArrowDown ArrowDown ArrowRight Enter": "aime",
    }
    for keys, text in steps.items():
        for key in keys.split():
            page.keyboard.press(key)
        assert lit(page) == [text], keys
    page.locator(".link").first.hover()
    assert lit(page) == ["aime"]
    page.keyboard.press("Escape")
    assert page.locator(".selected").count() == 0

    word = page.locator(".link", has_text="pomme").last
    word.evaluate("word => word.scrollIntoView({block: 'end'})")
    position = page.evaluate("scrollY")
    word.click()
    page.locator(".link", has_text="mange").last.hover()
    assert lit(page) == ["pomme"] and page.evaluate("scrollY") == position > WIDE["height"]
    for in_view in ("#mirror mark", "#facts h2"):
        expect(page.locator(in_view)).to_be_in_viewport(ratio=1)
    word.click()
    assert page.locator(".selected").count() == 0


def test_on_a_phone_a_long_sentence_scrolls_inside_the_page_and_a_tap_explains_a_word(page, axe):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    visit(page, "g vu " + " et ".join(["la maison de mon WWW 😂"] * 4) + " à marseille", lang="mine")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    gaps = page.locator(".tree").first.evaluate(
        """tree => [...tree.querySelectorAll('.leaf > text:not(.gloss)')].map(text => text.getBBox())
           .flatMap((box, i, boxes) => i ? [box.x - boxes[i - 1].x - boxes[i - 1].width] : [])"""
    )
    assert min(gaps) > 0

    name = page.locator(".entities .entity")
    name.evaluate("name => scrollBy(0, name.getBoundingClientRect().bottom - innerHeight + 20)")
    box = name.bounding_box()
    page.touchscreen.tap(box["x"] + 10, box["y"] + 10)
    expect(name).to_have_attribute("aria-pressed", "true")
    assert name.bounding_box() == box
    assert lit(page) == ["marseille"] and "LOCplace50% sure" in page.text_content("#facts")
    panel, leaf = page.locator("#inspector").bounding_box(), page.locator(".tree .leaf.lit").bounding_box()
    assert panel["y"] + panel["height"] < box["y"] and 0 < leaf["x"] < PHONE["width"]
    expect(page.locator("#mirror mark")).to_be_in_viewport(ratio=1)
    assert axe(page) == []
    button(page, "Unpin").tap()
    expect(page.locator("#inspector")).to_be_hidden()
    button(page, "Fit").first.tap()
    assert page.locator(".tree").first.bounding_box()["width"] < PHONE["width"]


def test_an_old_analysis_never_stands_for_a_new_text_and_the_page_recovers_by_itself(page, pipelines):
    visit(page, FRENCH)
    held = []
    page.route("/api/parse", lambda route: held.append(route))
    page.fill("#post", ENGLISH)
    assert button(page, "↓ JSON").is_disabled() and button(page, "↓ SVG").first.is_disabled()
    expect(page.get_by_role("alert")).to_contain_text("Waiting for the server")
    assert leaves(page) == [] and page.is_hidden("#standard")
    held.pop().abort()
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    page.unroute("/api/parse")
    shows(page, pipelines["en"](ENGLISH))
    assert page.text_content("#notices") == ""
    assert json.loads(saved(page, "JSON").read_text("utf-8"))["text"] == ENGLISH

    page.fill("#post", "a " * 10_001)
    expect(page.get_by_role("alert")).to_contain_text("the limit with drawings is 20,000")
    assert leaves(page) == []


def test_a_shared_post_asks_for_the_token_and_then_opens(browser, serving, app, pipelines, axe):
    with serving(app, token=TOKEN) as url, browser.new_context(base_url=url) as context:
        page = context.new_page()
        assert page.goto(f"/#{urlencode({'text': FRENCH})}").status == 401

        def enter(token):
            page.get_by_label("Token").fill(token)
            button(page, "Open").click()

        enter("wrong")
        expect(page.get_by_role("alert")).to_contain_text("not the token")
        assert axe(page) == []
        enter(TOKEN)
        shows(page, pipelines["fr"](FRENCH))
        assert TOKEN not in page.url

        context.clear_cookies()
        page.fill("#post", ENGLISH)
        button(page, "Enter it").click()
        enter(TOKEN)
        shows(page, pipelines["en"](ENGLISH))
        page.goto("/docs")
        expect(page.locator("#analyse .curl")).to_contain_text("Authorization: Bearer $VERLAN_TOKEN")


def test_the_reference_shows_answers_refusals_a_curl_line_and_what_each_stage_adds(page, site, axe):
    page.goto("/docs")
    form = page.locator("#analyse")
    form.get_by_role("button", name="Try it").click()
    expect(form.locator(".answer")).to_contain_text('"tree": "(ROOT (SENT')

    body = '{"texts": "l\'an $HOME"}'
    form.get_by_role("textbox").fill(body)
    form.get_by_label("stage").select_option("tag")
    form.get_by_role("button", name="Try it").click()
    expect(form.locator(".answer .badge")).to_contain_text("422")
    assert "valid list" in json.loads(form.locator(".answer pre").text_content())["detail"]
    command = shlex.split(form.locator(".curl").text_content().replace("\\\n", ""))
    assert command == [
        "curl",
        f"{site[1]}/api/tag",
        "-H",
        "Content-Type: application/json",
        "--data-raw",
        body,
    ]

    rows = [row.locator("code").all_text_contents() for row in page.locator("#stages tr").all()[1:]]
    added = {stage: set(fields) for stage, *fields in rows}
    assert "kind" in added["tokenize"] and "norm" in added["normalize"] and "lemma" in added["tag"]
    assert {"tree", "deprel"} <= added["parse"] - added["tokenize"]
    assert "code points" in page.text_content("#Token")
    assert axe(page) == []
