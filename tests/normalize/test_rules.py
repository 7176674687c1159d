import pytest

from verlan.errors import InputError
from verlan.languages import load_language
from verlan.normalize import Normalizer, suggest_rules
from verlan.normalize.rules import Rules
from verlan.tokenize import Tokenizer


@pytest.fixture
def rule_file(tmp_path):
    def write(text):
        path = tmp_path / "rules.txt"
        path.write_bytes(text.encode())
        return path

    return write


@pytest.mark.parametrize(
    "text",
    [
        "bcp, boku -> beaucoup\n",
        "\ufeff# mine\r\n\r\nBCP -> beaucoup  # short\r\nboku=>beaucoup\r\n",
        "bcp\tbeaucoup\n\t\nboku → beaucoup",
        '"bcp"\t"beaucoup"\n"boku"\t"beaucoup"',
        "bcp\t->\tbeaucoup\t\t\nboku\tbeaucoup\n",
    ],
)
def test_ways_to_write_a_rule(rule_file, text):
    assert Rules.read([rule_file(text)]) == Rules({("bcp",): ("beaucoup",), ("boku",): ("beaucoup",)})


def test_doubtful_rules_and_kept_words(rule_file):
    rules = Rules.read([rule_file("sa -> = | ça\nc t -> c'était\nKeep: wesh, sa race")], keep=["Zoé"])
    assert rules.readings == {("sa",): ("ça",), ("c", "t"): ("c'était",)}
    assert rules.optional == {("sa",)}
    assert rules.keep == {("wesh",), ("sa", "race"), ("zoé",)}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("bcp;beaucoup", "expected `typed"),
        ("a -> b -> c", "one arrow"),
        ("bcp ->", "empty"),
        ("a -> b\0", "0000"),
        ("a " * 9 + "-> b", "8 words"),
        ("a b -> c _", "cannot stand alone"),
        pytest.param("a -> " + "b" * 1001, "1,000 characters", id="long"),
        pytest.param("a -> " + "|".join(map(str, range(101))), "100 spellings", id="many"),
    ],
)
def test_a_bad_line_is_named(rule_file, line, cause):
    with pytest.raises(InputError, match=rf"rules.txt:2: .*{cause}"):
        Rules.read([rule_file(f"# mine\n{line}\n")])


@pytest.mark.parametrize(
    ("line", "place"), [("a -> b{}", "101: .*100 spellings"), ("[b{}] a -> c", "1001: .*1,000 rules")]
)
def test_the_lines_about_one_word_are_limited(rule_file, line, place):
    with pytest.raises(InputError, match=f"rules.txt:{place}"):
        Rules.read([rule_file("\n".join(map(line.format, range(2000))))])


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("slurs = 'word'", "slurs"),
        ("vowel = 'a'", "unknown key 'vowel'"),
        ("accents = {e = ''}", "accents"),
        ("ends_word = '('", "a pattern is wrong"),
        ("sounds = [['(a|b)c', 'k']]", "a group in `sounds`"),
        (r"habits = [['z$', '\1']]", "invalid group reference"),
        (r"variants = [['z$', '\g<end>']]", "unknown group name"),
    ],
)
def test_a_damaged_table_is_named(tmp_path, table, cause):
    (tmp_path / "language.toml").write_text('code = "it"')
    (tmp_path / "normalize.toml").write_text(table)
    language = load_language(tmp_path)
    with pytest.raises(InputError, match=f"normalize.toml: .*{cause}"):
        Normalizer(language, Tokenizer(language))


def test_a_rule_can_keep_a_word_between_certain_neighbours(load, read, rule_file):
    normalizer = load("fr", rules=[rule_file("[le] bcp -> =")])
    assert read(normalizer, "le bcp et bcp de pain").normalized == "le bcp et beaucoup de pain"
    assert read(load("en"), "its cold on its own").normalized == "it's cold on its own"
    assert read(load("en"), "THE CAT IS ON ITS WAY").normalized == "the cat is on its way"


def test_users_rules_and_kept_words_always_win(load, read, rule_file):
    rules = rule_file(
        "bcp -> BCP Bank\nmeuf -> femme\nj'ia -> j'avais\n& -> et\nni a pa -> n'_y a point\n:) -> sourire"
    )
    normalizer = load("fr", rules=[rules], keep=["pa", "t", "paris", "qu'il"])
    for typed, standard in [
        ("bcp de meuf", "BCP Bank de femme"),
        ("Hier j'ia vu Zoé & Léa.", "Hier j'avais vu Zoé et Léa."),
        ("jsuis pa paris", "je suis pa paris"),
        ("un :)", "un sourire"),
    ]:
        assert read(normalizer, typed).normalized == standard
    assert read(normalizer, "c t bien").sentences[0].tokens[1].norm == "t"


def test_a_rule_with_as_many_items_on_each_side_links_them_one_by_one(load, read, rule_file):
    (sentence,) = read(load("fr", rules=[rule_file("ni a po -> n'_y a pas")]), "ni a po").sentences
    assert [token.norm for token in sentence.tokens] == ["n'y", "a", "pas"]
    assert [(word.text, word.tokens.start) for word in sentence.words] == [
        ("n'", 0),
        ("y", 0),
        ("a", 1),
        ("pas", 2),
    ]


def test_without_a_model_only_sure_rules_apply(read):
    language = load_language("fr")
    assert read(Normalizer(language, Tokenizer(language)), "sa fé bcp").normalized == "sa fait beaucoup"


def test_a_language_with_no_tables(read, tmp_path, rule_file):
    (tmp_path / "it").mkdir()
    (tmp_path / "it" / "language.toml").write_text('code = "it"')
    language = load_language(tmp_path / "it")
    normalizer = Normalizer(language, Tokenizer(language), rules=[rule_file("xke -> perché")])
    assert read(normalizer, "ma xke no?").normalized == "ma perché no?"


def test_suggestions_are_a_rule_file(load, rule_file):
    posts = ["le medcin et bcp de xqzw", "mon medcin aime xqzw", "un medcin", "un mot rare: wxkj"]
    suggestions = suggest_rules(posts, load("fr"))
    assert [(found.typed, found.uses, found.readings) for found in suggestions] == [
        ("medcin", 3, ("médecin",)),
        ("xqzw", 2, ()),
    ]
    rules = Rules.read([rule_file("\n".join(map(str, suggestions)))])
    assert rules == Rules({("medcin",): ("médecin",)}, keep={("xqzw",)})


def test_an_over_frequent_word_is_suggested(load):
    (found,) = suggest_rules(["je suis allé plusieurs foi"] * 6, load("fr"))
    assert (found.typed, found.reason, found.readings) == ("foi", "over-frequent", ("fois",))


@pytest.mark.parametrize(
    ("text", "normalized"),
    [
        ("the bat flew", "the owl flew"),
        ("bat", "owl"),
        ("the bat broke", "the bat broke"),
        ("a bat flew", "a bat flew"),
    ],
)
def test_a_rule_may_name_its_neighbours(load, read, tmp_path, text, normalized):
    path = tmp_path / "rules.txt"
    path.write_text("[^ The] bat [flew $] -> owl\n", encoding="utf-8")
    assert read(load("en", rules=[path]), text).normalized == normalized


def test_neighbours_may_be_set_off_by_any_white_space():
    rules = Rules()
    rules.add("its\u00a0 [zork]  -> it is")
    assert rules.in_context("", "its", "zork") == "it is"
