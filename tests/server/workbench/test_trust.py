"""What is exported is what was on screen, whatever the keys, the mouse and the network do."""

import json

POSTS = """\
mon frère adore {lamusique=la musique}
(SENT (NP-SUJ (DET mon) (NC frère)) (VN (V adore)) (NP-OBJ (DET la) (NC musique)))

Nous aimons les pommes de terre.
(SENT (VN (CLS-SUJ Nous) (V aimons)) (NP-OBJ (DET les) (NC pommes) (PP (P de) (NP (NC terre)))) (PONCT .))

{jte=je te} vois
(SENT (VN (CLS-SUJ je) (CLO-OBJ te) (V vois)))
"""
REPARSED = "(SENT (VN (NC Nous)) (NP (VN (V aimons)) (AP (DET les)) (NC pommes) (P de) (NC terre)) (PONCT .))"
TRACED = "(TOP (SENT (NP-SUJ-1 (NPP Zoé)) (VN (V dort) (NP (-NONE- *-1))) (NP (DET la) (NC nuit))))"
CLAUSES = "(SENT (VN (CLS il) (V dort)) (VN (CLS on) (V mange)) (VN (CLS tu) (V pars)))"


def test_the_export_says_what_the_editor_shows(verlan, visit, dictate):
    verlan("import", "a.posts", "b.mrg", a_posts=POSTS, b_mrg=TRACED)
    judge = visit("judge", "--adjudicator")
    judge.click("[data-value=final]")
    judge.click(".entries a")
    judge.press("1 End s Home ArrowRight ArrowRight Space Enter End m 'muse' Enter")
    assert judge.texts(".lemma")[-1] == "muse"

    # The verb goes to the phrase on its right. Of the model's new phrases, only the VN over it is refused.
    dictate(REPARSED)
    judge.press("n t 'nc' Enter ArrowUp v v ArrowDown ArrowRight l r")
    assert judge.texts("g.phrase") == ["SENT", "VN", "NP-OBJ", "AP", "PP", "NP"]
    judge.press("End ArrowLeft Shift+ArrowLeft Shift+ArrowLeft j")
    assert "took out PP, NP" in judge.text("#message")
    judge.press("t 'nc' Enter")

    judge.press("n w")
    assert judge.texts("g.phrase, g.leaf") == ["SENT", "VN-SUJ-OBJ", "jte", "vois"]

    judge.press("n w End t 'npp' Enter")
    assert judge.texts("g.leaf") == ["Zoé", "dort", "*-1", "la", "nuit"]
    judge.press("Home ArrowRight ArrowUp d")
    assert "will lack (NP (-NONE- *-1))" in judge.text("#message")
    judge.press("u")

    first = json.loads(verlan("export", "--format", "jsonl").splitlines()[0])
    assert (first["normalized"], first["sentences"][0]["words"][-1]["lemma"]) == (
        "mon frère adore la musique",
        "muse",
    )
    _, joined, contracted, traced = verlan("export").splitlines()
    assert "(VN (NC Nous)) (NP-OBJ (V aimons) (AP (DET les)) (NC pommes_de_terre))" in joined
    assert contracted == "(ROOT (SENT (VN-SUJ-OBJ (CLS+CLO jte) (V vois))))"
    assert traced == TRACED.replace("(NC nuit)", "(NPP nuit)")


def test_sentence_breaks_are_decided_one_by_one(verlan, visit):
    verlan("import", "a.mrg", "--review", a_mrg=CLAUSES)
    ana, ben = visit("ana", "--adjudicator"), visit("ben")
    ana.press("n Shift+Enter")
    ben.press("n ArrowRight ArrowRight x ArrowRight ArrowRight x , , Shift+ArrowRight j Shift+Enter")
    ana.press("a")
    assert ana.texts(".kind") == ["1. tokens", "2. sentences", "3. sentences"]
    ana.press("a a b Enter p")
    assert verlan("export").splitlines() == [
        "(SENT (VN (CLS il) (V dort)) (VN (CLS on) (V mange)))",
        "(SENT (VN (CLS tu) (V pars)))",
    ]
    # They share 4 of 6 and 5 tokens.
    assert ana.texts("section:has(h2:text-is('Agreement')) td")[2:5] == ["72.73"] * 3


def test_agreement_over_different_tokens_and_on_a_clitic(verlan, visit):
    verlan("import", "a.posts", "--review", a_posts=POSTS.split("\n\n")[1])
    ana, ben = visit("ana", "--adjudicator"), visit("ben")
    ben.press("n End ArrowLeft Shift+ArrowLeft Shift+ArrowLeft j 2 Home f 'obj' Enter Shift+Enter")
    ana.press("n Shift+Enter p")
    columns, row = (ana.texts(f"section:has(h2:text-is('Agreement')) {cell}") for cell in ("th", "td"))
    figures = dict(zip(columns, row, strict=False))
    # They share 4 of 7 and 5 tokens, and one function of two.
    assert (figures["Tags"], figures["Functions"]) == ("66.67", "50.00")


def test_nothing_is_validated_or_edited_unseen(verlan, visit):
    verlan("import", "a.posts", "--review", a_posts=POSTS)
    ana = visit("ana")
    page = ana.page

    def place():
        return ana.text("h1"), len(ana.texts(".step.done"))

    ana.press("n")
    for _ in range(5):  # a key that is held down
        page.keyboard.down("Enter")
        ana.settle()
    page.keyboard.up("Enter")
    assert place() == ("Post 1", 1)
    for label in ("Validate tree", "Finish"):
        page.locator(f"button:has-text('{label}')").hover()
        for count in (1, 2):  # a double click, with a server that answers in between
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
            ana.settle()
    assert place() == ("Post 2", 0)

    held = []
    page.route("**/edits?", lambda route: held.append(route))

    def hold(keys):
        with page.expect_request("**/edits?"):
            ana.send(keys)
        while not held:
            page.wait_for_timeout(10)

    hold("Enter Enter Enter")
    held.pop().continue_()
    ana.settle()
    assert place() == ("Post 2", 1) and "not validated" in ana.text("#message")

    hold("t 'nc' Enter ArrowUp d")
    page.clock.run_for(1500)
    assert "Waiting for the server" in ana.text("#waiting")
    ana.send("Shift+Enter")
    page.locator("button:has-text('Validate tree')").click()
    held.pop().continue_()
    ana.settle()
    assert place() == ("Post 2", 1) and page.locator("#waiting").is_hidden()
    assert ana.texts("#history .post") == ["relabel “Nous” → NC", "validate words and tags"]

    ana.press("t")
    page.go_back()
    page.wait_for_selector("h1:text('Post 1')")
    assert page.locator("#palette").is_hidden()


def test_a_lost_reply_or_a_server_that_is_down_loses_and_repeats_nothing(verlan, visit):
    verlan("import", "a.posts", "--review", a_posts=POSTS)
    ana = visit("ana")
    page = ana.page

    def cut_off(keys, fail):
        page.route("**/api/posts/**", fail)
        ana.send(keys)
        page.wait_for_selector("#waiting:has-text('does not answer')")
        page.unroute_all()

    def lose_reply(route):
        route.fetch()
        route.abort()

    ana.press("n")
    for keys in ("t 'adj' Enter", "c 'once' Enter"):
        cut_off(keys, lose_reply)
        page.clock.run_for(500)
        ana.settle()
        assert not ana.texts("#message.bad")
    assert (ana.texts("#history .post"), ana.texts("#comments .post")) == (["relabel “mon” → ADJ"], ["once"])

    cut_off("c 'is~it~here?' Enter", lambda route: route.fulfill(status=502, body="Bad Gateway"))
    page.reload()
    ana.settle()
    ana.click("button:has-text('Unsent comment')")
    ana.press("Enter")
    assert ana.texts("#comments .post") == ["once", "is it here?"]
