from xml.etree import ElementTree

from verlan.document import Document, Sentence, Token
from verlan.formats.html import footer, header, write_html
from verlan.tree import Bracket, Tree


def post(*, parsed=True):
    tokens = [Token("<b>", 0, 3, norm="<b>", tag="X"), Token("tro", 4, 7, norm="trop", tag="ADV")]
    tree = Tree(("<b>", "tro"), ("X", "ADV"), (Bracket("SENT", 0, 2),)) if parsed else None
    return Document("<b> tro", [Sentence(tokens, tree=tree)], "<b> trop")


def texts(markup):
    return list(ElementTree.fromstring(markup).itertext())


def test_a_post_shows_its_id_text_standard_form_and_tree_as_text():
    expected = ["<i>", "<b> tro", "<b> trop", "SENT", "X", "<b>", "ADV", "tro", "trop"]
    assert texts(write_html(post(), "<i>")) == expected


def test_an_unparsed_post_shows_what_earlier_stages_found():
    assert texts(write_html(post(parsed=False))) == ["<b> tro", "<b> trop", "X", "<b>", "ADV", "tro", "trop"]


def test_an_empty_post_keeps_its_place():
    assert texts(write_html(Document("", [], ""), 0)) == ["0"]


def test_a_page_holds_its_own_look_and_forbids_scripts():
    page = header() + write_html(post()) + footer()
    assert ".tree .phrase" in page and "default-src 'none'" in page
    assert not any(outside in page for outside in ("<script", "<link", "url(", "@import"))


def test_notebooks_show_posts_and_sentences_up_to_a_limit():
    document = post()
    assert texts(document._repr_html_()) == texts(document.sentences[0]._repr_html_())
    assert "SENT" in texts(document._repr_html_())
    document.sentences *= 25
    assert document._repr_html_().count("<svg") == 20 and "5 more" in document._repr_html_()
