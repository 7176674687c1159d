"""A leader and two annotators; and the workbench on a small screen, and to a screen reader."""

import pytest

from verlan.errors import InputError

TREES = "".join(
    f"(SENT (VN (CLS-SUJ il) (V voit)) (NP-OBJ (DET le) (NC {noun})))\n" for noun in ("chat", "chien", "loup")
)
DEEP = f"(SENT (NP (NC clé) {'(PP (P de) (NP (NC la) ' * 8}(NC porte){'))' * 8}))"


def test_a_leader_answers_a_question_and_takes_no_post(verlan, visit):
    verlan("import", "a.mrg", "--review", a_mrg=TREES)
    ana, ben, lead = visit("ana"), visit("ben"), visit("lead", "--adjudicator")
    ana.press("n 2 End ArrowUp t 'ap' Enter c 'AP?' Enter ! n")
    lead.click("[data-value=flagged]")
    lead.click(".entries a")
    lead.press("2")
    assert "AP-OBJ" in lead.texts("g.phrase") and lead.text(".said") == "ana: AP?"
    lead.press("c 'No,~NP.' Enter n")
    assert lead.text("h1") == "Queue" and lead.text("[data-value=started] b") == "0"

    ben.press("n 2")
    assert ben.text("h1") == "Post 1" and "NP-OBJ" in ben.texts("g.phrase") and not ben.texts("#comments li")
    ana.press("g Enter")  # the second post, which Next had given her
    assert ana.text("[data-value=started] b") == "1"
    ana.click("[data-value=flagged]")
    ana.click(".entries a:has-text('answered')")
    assert ana.text(".said") == "lead: No, NP."

    lead.click(".entries a")
    lead.press("g")
    lead.click("[role=option]:has-text('from ben')")
    verlan("invite", "bne")
    verlan("remove", "bne")
    verlan("rename", "ben", "benoît")
    verlan("release", "ana", "1")
    with pytest.raises(InputError, match="no unfinished version"):
        verlan("release", "ana", "1")
    lead.press("p")
    people = ["ana", "0", "0", "benoît", "0", "0", "lead (adjudicator)", "0", "0"]
    assert lead.texts("section:has(h2:text('Annotators')) td") == people


def test_blind_versions_freeze_and_a_search_leads_to_a_correction(verlan, visit, axe):
    verlan("import", "a.mrg", "--review", a_mrg=TREES)
    ana, ben = visit("ana", "--adjudicator"), visit("ben")
    ana.press("n Shift+Enter Shift+Enter")
    ben.press("n Shift+Enter t 'et' Enter Shift+Enter p")
    assert ben.texts("section:has(h2:text('Progress')) :is(th, td)")[:12] == [
        *("Subcorpus", "Posts", "To do", "In progress", "Annotated twice", "Final"),
        *("a", "3", "0", "1", "2", "0"),
    ]
    ben.press("/ '@NP' Enter")
    ben.click(".entries a")
    ben.press("d")
    assert "frozen" in ben.text("#message")

    agreement = verlan("agreement", "--json").partition('"Agreement"')[2]
    ana.press("/ '@NP' Enter")
    ana.page.wait_for_selector("text=3 matches")
    assert ana.texts(".state") == ["Final", "To adjudicate", "In progress"]
    ana.page.select_option("select", "final")
    ana.page.wait_for_selector("text=1 match ")
    check(ana, axe)
    ana.click(".entries a")
    assert ana.texts("g.selected") == ["NP-OBJ"]
    ana.press("f 'mod' Enter")
    assert "(NP-MOD (DET le) (NC chat))" in verlan("export")
    assert verlan("agreement", "--json").partition('"Agreement"')[2] == agreement != ""
    for keys in ("p", "q", "a"):
        ana.press(keys)
        check(ana, axe)
    assert "CLS-SUJ subject clitic pronoun · subject" in ana.text(".status")


def test_a_small_window_shows_the_words_the_prompt_and_the_footer(verlan, visit, axe):
    verlan("import", "a.mrg", "--review", a_mrg=DEEP)
    ana = visit("ana")

    def box(selector):
        found = ana.page.locator(selector).first.bounding_box()
        return found["y"], found["y"] + found["height"], found["height"]

    ana.press("n t")
    assert ana.text("#about").startswith("NC common noun")
    check(ana, axe)
    ana.press("Escape 2")
    assert "NC common noun" in ana.text(".status")
    ana.page.hover("g.phrase:has-text('PP') >> nth=-1")
    assert ana.page.get_attribute(".canvas", "title") == "prepositional phrase"
    check(ana, axe)
    size = box("g.tag rect")[2]
    assert box(".foot")[1] <= 650 and size >= 20  # as drawn, with letters of 11 pixels
    ana.press("t")
    assert box(".canvas")[0] < box("g.leaf.selected")[0] < box("g.leaf.selected")[1] < box(".canvas")[1]
    assert box(".foot")[1] <= box("#palette")[0]
    ana.press("Escape +")
    assert box("g.tag rect")[2] > size
    ana.press("z")
    assert box(".canvas")[0] <= box("svg.tree")[0] < box("svg.tree")[1] <= box(".canvas")[1]
    ana.press("?")
    check(ana, axe)


def check(tab, axe):
    tab.page.clock.resume()  # axe has timers of its own
    assert axe(tab.page) == []
    tab.page.clock.pause_at(tab.page.evaluate("Date.now() / 1000") + 3600)
