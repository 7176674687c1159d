"""Tables of examples. In each, ¦ marks a cut between tokens with no space, and _ a space inside a token."""

import unicodedata

import pytest

from verlan.languages.spelling import canonical


def tokens_of(document):
    return [token for sentence in document.sentences for token in sentence.tokens]


def check(tokenizer, marked):
    expected = [token.replace("_", " ") for token in marked.replace("¦", " ").split(" ")]
    text = marked.replace("¦", "").replace("_", " ")
    assert [token.text for token in tokens_of(tokenizer(text))] == expected


@pytest.mark.parametrize("code", ["fr", "en"])
@pytest.mark.parametrize(
    "marked",
    [
        "top¦!¦👩🏾‍🚀¦🇧🇪¦🇨🇭",
        "bof¦;)¦...¦@exemple¦#lundi¦😴¦ptdr",
        "#été2031 #4x4",
        "«¦https://example.org/a¦»¦mdr",
        "https://example.org/k¦" + "!" * 80,
        "(¦https://example.org/wiki/Java(langage)¦)¦, www.example.org/a?b=1&c=2¦.",
        "zoe.martin+x@example.org¦, example.com¦!",
        "@jean.dupont¦. @Jean-Pierre¦, @Jean.Dupont¦: @jean-d.bsky.social¦... u/jean-pierre",
        "@jean.d@social.example.org¦. o'brien@example.ie anne.d’arcy@example.fr jean.bsky.social",
        "@zoe¦.¦Merci @zoe¦--¦oui @zoe¦...¦oui @zoe¦-¦@max",
        "ok :_-_) ok :_) ok ;_-)",
        "note¦:¦(¦a¦) prix¦:¦3,40",
        "fini¦.¦de rien",
        "**¦#lundi¦**",
        "cd /home/john/docs¦, ~/.config/a.toml ou ../run.sh¦. C:\\Users\\zoe src/main.py¦.",
        "he¦/¦she¦/¦they",
        "(¦`ls_-u_|_wc`¦) ```a_b```¦.",
        "non (╯°□°)╯ (ノಠ益ಠ)ノ彡┻━┻ (_͡°_͜ʖ_͡°) ʕ•ᴥ•ʔ ok¦(◕‿◕)¦!",
        "(¦→¦) (¦«¦a¦»¦) (¦中国人¦) (¦2¦×¦3¦) (¦a ≥ b¦)",
        "8️⃣¦❤️¦🏴󠁧󠁢󠁳󠁣󠁴󠁿¦👨‍👩‍👧",
        "bi1 2m1 gr8 b4 2day f**k",
        "a¦\x00¦b \ud83d¦c",
        "\ufeffbon\u00adjour\u200b¦!",
    ],
)
def test_in_any_language(tokenizers, code, marked):
    check(tokenizers[code], marked)


@pytest.mark.parametrize(
    "marked",
    [
        "viendra¦-t-il ?",
        "qu'¦est¦-ce qu’¦il dit",
        "donne¦-le¦-moi et vas¦-y",
        "va¦-t'¦en ce jour¦-là avec celui-là",
        "aujourd'hui quelqu'un a rendez-vous à Bar-le-Duc¦, c'est-à-dire peut-être",
        "donne¦-m'¦en deux",
        "aux lecteur.rice.s¦, abonné‧e‧s¦, ami·es¦, tou.te.s et citoyen•ne•s ou acteur(trice)s ami(e)(s)¦.",
        "parti¦.¦le soir¦.¦ne dis rien¦.¦et toi",
        "l'¦ex-¦ministre",
        "l'¦#été de J.-P. Martin",
        "M. Martin¦, cf. p. 3",
        "12_500 € ou 12\xa0500,50¦€ en 2031 100 fois",
        "appelle le 06_00_00_00_00",
        "mes ami(e)s et étudiant·e·s",
        "il part parce_qu'¦il pleut",
        "Parce_que tu cries de_plus_en_plus",
        "Bien_que malade¦, il vient",
        "je sais bien que tu mens",
        "il en fait trop",
        "j'¦ai de_la chance",
        "la porte de la maison",
        "il_y_a trois ans",
        "il y a trois chats",
        "parce¦, que",
    ],
)
def test_french(tokenizers, marked):
    check(tokenizers["fr"], marked)


@pytest.mark.parametrize(
    "marked",
    [
        "she did¦n’t¦, I ca¦n't¦, we¦'ll see",
        "I do¦nt know¦, i¦m gon¦na go¦, I can¦not stay",
        "DO¦N'T should¦n't¦'ve",
        "were well its ill id shell lets",
        "a well¦-¦known e-mail on non-stop co-workers",
        "Dr. Jones left the U.S. in Sept. for AT&T",
        "they left the U.S¦.",
        "No. 5 said no¦.",
        "the dogs¦' bowls and @zoe¦'s goin' in the '90s",
        "$¦1,200.50 at 5¦pm on 10/12/2031 or the 3rd",
        "call 555-010-0199 w/o report.pdf",
        "O'Neil¦'s C++",
    ],
)
def test_english(tokenizers, marked):
    check(tokenizers["en"], marked)


@pytest.mark.parametrize(
    ("kind", "examples"),
    [
        ("smiley", [":hap:", ": - )", "<3", "o_O", ":-)))", ":'(", "xD", "^^", "-_-", ":\\", "):", "x)"]),
        ("emoji", ["🦊", "🇧🇪", "♥"]),
        ("url", ["https://example.org", "bit.ly/a1", "example.fr"]),
        ("email", ["a@example.org"]),
        ("mention", ["@zoe_12", "u/zoe", "@zoe.m", "@zoe.bsky.social", "@zoe@example.org"]),
        ("hashtag", ["#été"]),
        ("meta", ["RT"]),
        ("number", ["3", "3.5", "10:30"]),
        ("punct", ["!!!", "...", "?!", "…", "--", "(", ","]),
        ("punct_run", ["***", "-----", "=====", "-->"]),
        ("symbol", ["%", "€", "&", "©"]),
        ("word", ["été", "bi1", "北京"]),
    ],
)
def test_kinds(tokenizers, kind, examples):
    for tokenizer in tokenizers.values():
        for text in examples:
            assert [(token.text, token.kind) for token in tokens_of(tokenizer(text))] == [(text, kind)]
            assert tokens_of(tokenizer.pretokenized(text.replace(" ", "_")))[0].kind == kind


def test_offsets_count_code_points(tokenizers):
    word = tokens_of(tokenizers["en"]("🦊 hi"))[1]
    assert (word.text, word.start, word.end) == ("hi", 2, 4)


def test_repeated_tokens_keep_their_own_offsets(tokenizers):
    document = tokenizers["fr"]("un ): deux ): trois ")
    assert document.text == "un ): deux ): trois "
    assert [(t.start, t.end) for t in tokens_of(document)] == [(0, 2), (3, 5), (6, 10), (11, 13), (14, 19)]


@pytest.mark.parametrize(
    ("code", "plain"),
    [("fr", "Grâce à l'été, j'arrive là. C'est 12 500 € ? À côté de toi"), ("en", "She didn't. It's José's")],
)
def test_typography_changes_nothing(tokenizers, code, plain):
    def reading(text):
        sentences = tokenizers[code](text).sentences
        return [[(canonical(t.norm or t.text), t.kind) for t in sentence.tokens] for sentence in sentences]

    twins = [plain.replace("'", "’"), plain.replace("'", "&#39;"), unicodedata.normalize("NFD", plain)]
    for twin in [*twins, plain.replace(" ", "\xa0"), plain.replace(" ", "\u202f")]:
        assert reading(twin) == reading(plain)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("&lt;3", [("&lt;3", "<3", "smiley")]),
        ("&amp;lt;3", [("&amp;lt;3", "<3", "smiley")]),
        ("&amp; &gt;", [("&amp;", "&", "symbol"), ("&gt;", ">", "symbol")]),
        ("l&#39;eau", [("l&#39;", "l'", "word"), ("eau", None, "word")]),
        ("&eacute;t&#xE9;", [("&eacute;t&#xE9;", "été", "word")]),
        ("&quot;a", [("&quot;", '"', "open_quote"), ("a", None, "word")]),
        ("oui&nbsp;!", [("oui&nbsp;", "oui", "word"), ("!", None, "punct")]),
        ("R&amp;D;", [("R&amp;D", "R&D", "word"), (";", None, "punct")]),
        ("&notes;", [("&", None, "symbol"), ("notes", None, "word"), (";", None, "punct")]),
    ],
)
def test_entities(tokenizers, text, expected):
    assert [(token.text, token.norm, token.kind) for token in tokens_of(tokenizers["fr"](text))] == expected


@pytest.mark.parametrize(
    ("text", "facing"),
    [
        ('he said "no" and ("yes").', "<><>"),
        ('he said " no " twice', "<>"),
        ("“it's 'odd'”", "<<>>"),
        ("``the cats' toys''", "<>"),
        ("'two cats' he said", "<>"),
        ("« non »", "<>"),
        ('the end of a quote."', ">"),
    ],
)
def test_quotes(tokenizers, text, facing):
    signs = {"open_quote": "<", "close_quote": ">"}
    assert "".join(signs.get(token.kind, "") for token in tokens_of(tokenizers["en"](text))) == facing


def test_pretokenized_keeps_tokens_and_reads_brackets(tokenizers):
    document = tokenizers["en"].pretokenized("`` dont.  -LRB- :-RRB- '' \" 's \" dogs ' 12\xa0500")
    assert document.text == "`` dont.  ( :) '' \" 's \" dogs ' 12\xa0500"
    (sentence,) = document.sentences
    assert [token.text for token in sentence.tokens] == [part for part in document.text.split(" ") if part]
    kinds = "open_quote word punct smiley close_quote open_quote word close_quote word word number"
    assert [token.kind for token in sentence.tokens] == kinds.split()
    assert tokenizers["en"].pretokenized(" ").sentences == []


@pytest.mark.parametrize(
    ("code", "text", "words"),
    [
        ("fr", "qu'il", ["qu'", "il"]),
        ("fr", "c'est-à-dire", ["c'est-à-dire"]),
        ("fr", "parce que", ["parce que"]),
        ("fr", "d'accord", ["d'accord"]),
        ("fr", "", []),
        ("en", "don't", ["do", "n't"]),
        ("en", "etc.", ["etc."]),
    ],
)
def test_cut(tokenizers, code, text, words):
    assert tokenizers[code].cut(text) == words


@pytest.mark.parametrize(
    ("text", "norms"),
    [
        ("𝗷'𝗮𝗶 𝟮 𝓒𝓱𝓪𝓽𝓼", ["j'", "ai", "2", "Chats"]),
        ("𝗲\u0301𝘁é ｏｋ ⓞⓤⓘ ᴍᴇʀᴄɪ", ["été", "ok", "oui", "merci"]),
        ("bɪt m² #𝗼𝗸 Ⓜ️", [None, None, None, None]),
    ],
)
def test_styled_letters_are_read_as_plain_ones(tokenizers, text, norms):
    assert [token.norm for token in tokens_of(tokenizers["fr"](text))] == norms


def test_paths_and_backquoted_text_are_code(tokenizers):
    tokens = tokens_of(tokenizers["en"]("run `rm -r u` in /tmp/a but don`t say ``no'' ``"))
    assert [token.text for token in tokens if token.kind == "code"] == ["`rm -r u`", "/tmp/a"]
