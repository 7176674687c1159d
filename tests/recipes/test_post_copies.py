from recipes.post_copies import PostCopier
from verlan.document.heads import tree_fault
from verlan.engine import Analysis, Dependencies, Morphology, Request
from verlan.neural.heads import Example


def test_copies_keep_the_arcs_of_their_words_and_add_meta_text():
    gold = Analysis(
        morphology=Morphology(["PROPN", "VERB", "PUNCT"], ["", "Mood=Ind", ""]),
        dependencies=Dependencies([2, 0, 2], ["nsubj", "root", "punct"]),
    )
    originals = [Example(Request(["Zoé", "dort", "."]), gold)] * 100
    seen = set()
    for request, copy, _ in PostCopier({"hashtag": "HT"}, ["mdr"]).copies(originals):
        heads, relations, _ = copy.dependencies
        assert tree_fault(heads) is None
        assert {request.words[head - 1] for head in heads if head} == {"dort"}
        assert all(request.words[at].startswith("#") for at in request.tags)
        seen.update(zip(request.words, relations, strict=True))
    assert seen >= {("@Zoé", "nsubj"), ("@Zoé", "vocative"), ("#Zoé", "parataxis"), ("mdr", "discourse")}
