"""From import to export in a real browser."""

import json
from pathlib import Path

import pytest

TREEBANK = """\
{jvois=je vois} le chat de Zoé 👩🏾‍🚀 trop bien
(SENT (VN (CLS-SUJ je) (V vois)) (NP-OBJ (DET le) (NC chat)) (PP-MOD (P de) (NP (NPP Zoé))) \
(I 👩🏾‍🚀) (ADV trop) (ADV bien))
"""
MARKUP = "🦊 <img src=x onerror=alert(1)> <b>lol</b> &amp; 👩🏾‍🚀 le chat"


@pytest.fixture(autouse=True)
def files(verlan):
    Path("a.posts").write_text(TREEBANK, encoding="utf-8")
    Path("raw.txt").write_text(MARKUP, encoding="utf-8")


def test_two_annotators_and_an_adjudicator_by_keyboard_alone(verlan, visit):
    verlan("import", "a.posts", "--review")
    ana, ben, judge = visit("ana"), visit("ben"), visit("judge", "--adjudicator")
    # She attaches the PP to the NP, takes its function off, brackets the adverbs, and undoes a slip.
    ana.rush("n 2 End Shift+ArrowLeft b 'adp-mod' Enter d u Home" + " ArrowRight" * 4 + " ArrowUp h")
    ana.press("f 'm' Backspace Enter c 'about~Zoé' Enter")
    assert ana.texts("g.phrase") == ["SENT", "VN", "NP-OBJ", "PP", "NP", "AdP-MOD"]
    ana.press("Shift+Enter")
    assert ana.texts("#message") == ["Nothing is left for you to annotate."]

    # He sees none of that. He cuts a token, starts a sentence and changes a tag.
    ben.press("n 2")
    assert ben.texts("g.phrase") == ["SENT", "VN", "NP-OBJ", "PP-MOD", "NP"]
    assert ben.texts("#comments li") == []
    ben.press("1 s Home ArrowRight Space Enter End t 'adj' Enter ArrowLeft x 2 PageUp Enter")
    assert ben.texts("g.leaf") == ["trop", "bien"]  # Enter shows each tree before it validates them
    ben.press("Shift+Enter")

    judge.press("a")
    assert judge.texts(".kind") == [
        "1. tokens",
        "2. sentences",
        "3. phrase",
        "4. phrase",
        "5. phrase",
        "6. tag",
    ]
    assert judge.texts("#comments .post") == ["about Zoé"]
    assert judge.texts(".side-0 g.phrase.differs") == ["NP-OBJ", "PP", "AdP-MOD"]
    judge.press("b Enter")
    assert judge.texts("#message") == ["5 of the differences are not decided yet"]
    # The judge takes B's lack of an AdP, then puts one back in the editor.
    judge.press("b a a b a e Home Shift+ArrowRight b 'adp-mod' Enter a Enter p")
    assert "Agreement" in judge.texts("h2")
    assert verlan("export").splitlines() == [
        "(ROOT (SENT (VN (CLS-SUJ j) (V vois)) (NP-OBJ (DET le) (NC chat) (PP (P de) (NP (NPP Zoé)))) "
        "(I 👩🏾‍🚀)))",
        "(ROOT (SENT (AdP-MOD (ADV trop) (ADV bien))))",
    ]
    assert json.loads(verlan("agreement", "--json"))["Agreement"][0]["Identical"] == 0


def test_by_mouse_with_a_stale_tab(verlan, visit):
    verlan("import", "a.posts", "--review")
    ana, stale = visit("ana"), visit("ana")
    for tab in (ana, stale):
        tab.click(".entries a")
        tab.click("button:has-text('Tree')")
    ana.page.drag_and_drop("g[data-phrase='3']", "g[data-phrase='2']")
    ana.settle()
    ana.page.drag_and_drop("g.leaf[data-word='7']", "g.leaf[data-word='8']")
    ana.click("button:has-text('Bracket')")
    ana.click("[role=option]:text-is('AdP')")
    ana.click("g.leaf[data-word='8']", click_count=2)
    ana.press("'biens' Enter")
    ana.click("button:has-text('Undo')")
    ana.click("button:has-text('Re-parse')")
    tree = "(NP-OBJ (DET le) (NC chat) (PP-MOD (P de) (NP (NPP Zoé))))"
    assert tree in verlan("export", "--unfinished")

    stale.press("t 'nc' Enter")
    assert "changed in another tab" in stale.texts("#message")[0]
    assert stale.texts("g.phrase, g.tag, g.leaf") == ana.texts("g.phrase, g.tag, g.leaf")
    assert any(label.startswith("AdP") for label in stale.texts("g.phrase"))

    for name in ("Functions", "Finish"):
        ana.click(f"button:has-text('{name}')")
    ben, judge = visit("ben"), visit("judge", "--adjudicator")
    for name in ("Annotate", "Validate words", "Validate tree", "Finish"):
        ben.click(f"button:has-text('{name}')")
    judge.click("button:has(kbd):has-text('Adjudicate')")
    for at in range(len(judge.texts(".kind"))):
        judge.click(f".answer.side-0 >> nth={at}")
    judge.click("button:has-text('Finish')")
    assert (
        verlan("export") == verlan("export", "--annotator", "ana") != verlan("export", "--annotator", "ben")
    )


def test_markup_and_emoji_stay_text_on_every_page(verlan, visit):
    verlan("import", "raw.txt", "--subcorpus", "<i>raw</i>")
    ana, ben = visit("<u>ana</u>", "--adjudicator"), visit("ben")

    def check():
        assert ana.page.locator("body :is(img, i, u, script)").count() == 0 and "lol" not in ana.texts("b")

    assert ana.texts(".entries .post") == [MARKUP]
    check()
    ana.press("n End e '<i>x</i>' Enter c '<img~src=x>' Enter")
    assert ana.texts("#comments .post") == ["<img src=x>"] and ana.texts(".status q") == ["chat"]
    for keys in ("2", "Shift+Enter"):
        ana.press(keys)
        check()
    ben.press("n Shift+Enter")
    ana.press("a")
    assert ana.texts(".desk > .post") == [MARKUP] and ana.texts(".desk mark") == ["chat"]
    for keys in ("B", "Enter", "p", "/ '__~<~chat' Enter"):
        ana.press(keys)
        check()
    ana.page.wait_for_selector(".entries a")
    assert ana.texts(".entries mark") == ["chat"]  # after characters that JavaScript counts twice
    assert json.loads(verlan("export", "--format", "jsonl"))["text"] == MARKUP

    verlan("revoke", "ben")
    ben.page.reload()
    ben.settle()
    assert "revoked" in ben.texts("main")[0]
