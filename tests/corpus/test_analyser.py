import pickle

import pytest

import verlan
from verlan.corpus import Analyser
from verlan.corpus.analyser import Outcome, RepeatCache
from verlan.corpus.identify import Identifier
from verlan.errors import InputError, ModelError
from verlan.pipeline import LONGEST_POST, Pipeline

LANGUAGES = {
    "fr": [
        "g t pa grd chose en fet",
        "je c pa si c vrai",
        "slt sa va",
        "mdr",
        "je pense que le gouvernemant a tort",
        "TROP BIEEEEN CE FILM",
        "@the_best_of_you #ThrowbackThursday quel week-end https://example.org/what-is-this",
        "j’arrive\x00 dans 5 min\ufffe \ud83d",
    ],
    "en": ["im gonna eat alot", "wheres ur dog", "lol", "c u l8r m8", "that deja vu at the cafe tho"],
    "es": ["no sé qué hacer con mi vida jajaja", "mañana vamos todos a la playa con los niños"],
    "de": ["ich hab kein bock mehr auf schule"],
    "pt": ["hoje eu não vou sair de casa kkkk"],
    "ar": ["صباح الخير يا أصدقائي"],
    "ja": ["今日は暑いですね"],
}


@pytest.fixture(scope="module")
def identify():
    return Identifier(["en", "fr"])


@pytest.mark.parametrize(("code", "post"), [(code, post) for code in LANGUAGES for post in LANGUAGES[code]])
def test_language(identify, code, post):
    assert identify(post) == code


@pytest.mark.parametrize("post", ["😂😂", "ok", "?!", "@zoe", "12", "Zlatan", "¯\\_(ツ)_/¯", "(ಠ_ಠ)", "<b>"])
def test_a_post_in_no_language_is_not_refused(identify, post):
    assert identify(post) in ("en", "fr")


@pytest.fixture
def batches(monkeypatch):
    """The texts that reach a pipeline, which chokes on the word BOOM."""
    seen, batch = [], Pipeline.batch

    def spy(self, texts, **options):
        seen.extend(texts)
        if "BOOM" in texts:
            raise IndexError("out of\nrange")
        return batch(self, texts, **options)

    monkeypatch.setattr(Pipeline, "batch", spy)
    return seen


def test_each_post_goes_to_its_language_in_order():
    outcomes = Analyser(until="tokenize")(["i dont know", "", LANGUAGES["de"][0], "j'en sais rien"])
    assert [outcome.language for outcome in outcomes] == ["en", None, "de", "fr"]
    assert [len(outcomes[index].document.sentences) for index in (0, 1, 3)] == [1, 0, 1]
    assert outcomes[2].document is None


def test_repeats_come_from_the_cache(batches):
    analyser = Analyser("en", until="tokenize")
    results = [analyser(["again", "again", f"new {number}"]) for number in range(5)]
    assert batches.count("again") == 2
    assert results[4][0] == results[0][1]


def test_the_cache_is_bounded_and_keeps_the_latest():
    cache = RepeatCache(characters=100)
    posts = [f"post {number:05}" for number in range(50)]
    for post in posts:
        cache.offer(post, Outcome(None, "es"))
        cache.offer(post, Outcome(None, "es"))
    assert [post for post in posts if cache.get(post)] == posts[-10:]


def test_a_failure_stays_in_its_row(batches):
    good, bad, long = Analyser("en", until="tokenize")(["fine", "BOOM", "a" * (LONGEST_POST + 1)])
    assert good.document.text == "fine"
    assert bad == Outcome(None, "en", "IndexError: out of range")
    assert "the limit is 1,000,000" in long.error


def test_a_failure_of_every_post_stops_the_run(monkeypatch):
    monkeypatch.setattr(Pipeline, "batch", lambda *texts, **options: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        Analyser("en", until="tokenize")(["fine"])


def test_a_language_folder_tokenizes_but_cannot_parse(tmp_path):
    (tmp_path / "language.toml").write_text('code = "oc"\n')
    (outcome,) = Analyser(tmp_path, until="tokenize")(["Adieu, mond!"])
    assert [token.text for token in outcome.document.sentences[0].tokens] == ["Adieu", ",", "mond", "!"]
    assert outcome.language == "oc"
    with pytest.raises(InputError, match="verlan train"):
        Analyser(tmp_path)


def test_a_process_loads_models_once_and_refuses_other_files(tmp_path):
    rules = tmp_path / "rules.txt"
    rules.write_text("a -> b\n")
    sent = pickle.dumps(Analyser("fr", rules=[rules]))
    assert pickle.loads(sent) is pickle.loads(sent)
    sent = pickle.dumps(Analyser("en", rules=[rules]))
    rules.write_text("a -> c\n")
    with pytest.raises(ModelError, match="a worker has other"):
        pickle.loads(sent)


def test_a_pipeline_pickles_as_its_settings_and_a_document_as_itself():
    nlp = verlan.load("fr", keep=["pa"])
    document = nlp("g t pa là :(")
    assert len(pickle.dumps(nlp)) < 3000
    assert pickle.loads(pickle.dumps(nlp))("g t pa là :(") == pickle.loads(pickle.dumps(document)) == document
