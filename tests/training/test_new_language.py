from verlan.formats.conllu import read_conllu
from verlan.formats.files import StartedFile
from verlan.languages import load_language
from verlan.languages.lexicon import Lexicon
from verlan.store import Model
from verlan.tokenize import Tokenizer
from verlan.training.new_language import learn_words
from verlan.ud.tables import word_table

SENTENCE = """1 L' il DET _ _ 2 det _ SpaceAfter=No
2 {}i {}o NOUN _ _ 0 root _ _
3-4 del _ _ _ _ _ _ _ _
3 di di ADP _ _ 5 case _ _
4 il il DET _ _ 5 det _ _
5 Po Po PROPN _ _ 2 nmod _ _

""".replace(" ", "\t")


def taught(folder, **tables):
    model = Model.create(folder, "it")
    (folder / "language").mkdir()
    for name, text in {"language": 'code = "it"', **tables}.items():
        (folder / "language" / f"{name}.toml").write_text(text)
    text = "".join(SENTENCE.format(stem, stem) for stem in ("atom", "ann", "att", "ors", "ort", "oss"))
    learn_words(model, list(read_conllu(StartedFile("a", text.split("\n")))), upos_as_tags=True)
    return model


def test_a_treebank_teaches_lemmas_elisions_and_contractions(tmp_path):
    model = taught(tmp_path / "model")
    lemma = Lexicon.load(model).lemma
    assert [lemma("atomi", "NOUN"), lemma("Po", "PROPN"), lemma("L'", "DET")] == ["atomo", "Po", "il"]
    assert [token.text for token in Tokenizer.load(model)("l'uomo").sentences[0].tokens] == ["l'", "uomo"]
    assert word_table(model.language).contracted == {"di il": ("del", ["ADP", "DET"])}


def test_a_table_of_the_users_is_left_alone(tmp_path):
    model = taught(tmp_path / "model", tokenize="elisions = []")
    assert (load_language(model.language).folder / "tokenize.toml").read_text() == "elisions = []"
