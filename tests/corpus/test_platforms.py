"""Files in the shapes that platforms export. Their content is made up."""

import json
import tracemalloc
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verlan.corpus import Corpus, read_texts
from verlan.corpus.readers import json_scanner
from verlan.formats.files import zstd

POSTS = ["salut ça va 🦊", 'il a dit "non" ]}', "ok"]
RECORDS = [{"id": at, "text": post, "tags": [{"text": "lundi"}]} for at, post in enumerate(POSTS, 7)]
TWEETS = "window.YTD.tweets.part0 = " + json.dumps(
    [{"tweet": {"id_str": str(one["id"]), "full_text": one["text"], "lang": "fr"}} for one in RECORDS],
    indent=2,
)
FRAME = pd.DataFrame(RECORDS)[["id", "text"]]
SHAPES = {
    "array": RECORDS,
    "wrapped": {"message": "success", "data": RECORDS, "meta": {"count": 3}},
    "any key": {"authors": [{"name": "Zoé"}] * 9, "mes avis": RECORDS},
    "pages": [{"data": RECORDS[:2]}, {"data": RECORDS[2:]}],
    "reddit": {"data": {"children": [{"data": {"id": one["id"], "body": one["text"]}} for one in RECORDS]}},
    "outbox": {"orderedItems": [{"object": {"id": one["id"], "content": one["text"]}} for one in RECORDS]},
    "mastodon": [
        {"id": one["id"], "content": one["text"], "text": None, "account": {"note": "I like cats a lot"}}
        for one in RECORDS
    ],
    "unusual name": [{"id": one["id"], "said": one["text"], "tags": one["tags"]} for one in RECORDS],
    "lists": FRAME.to_dict("list"),
    **{one: json.loads(FRAME.to_json(orient=one)) for one in ("columns", "index", "split", "table")},
}


def posts_and_ids(rows):
    return [(int(row.id), row.text) for row in rows]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("indent", "end"), [(None, ""), (None, "\n"), (1, "\r\n")])
def test_json_gives_a_post_for_each_record(read, shape, indent, end):
    rows = read("a.json", json.dumps(SHAPES[shape], indent=indent) + end)
    assert posts_and_ids(rows) == list(enumerate(POSTS, 7))


@pytest.mark.parametrize(
    ("name", "content", "column"),
    [
        ("tweets.js", TWEETS, None),
        ("tweets.js", TWEETS.replace("\n", "") + ";", "tweet.full_text"),
        ("tweets.js", TWEETS, "full_text"),
        ("jq.json", "\n".join(json.dumps(one, indent=2) for one in RECORDS), None),
        ("pages.jsonl", "".join(json.dumps({"data": [one]}) + "\n" for one in RECORDS), "text"),
        ("two.json", json.dumps({"data": [{"text": "no"}], "test": RECORDS}), "test.text"),
        ("no-suffix", json.dumps(RECORDS), None),
    ],
    ids=lambda value: value and value[:16],
)
def test_other_ways_to_write_json(read, name, content, column):
    assert posts_and_ids(read(name, content, column=column)) == list(enumerate(POSTS, 7))


@pytest.mark.parametrize(
    ("value", "texts"),
    [
        (["a", None, "b"], ["a", None, "b"]),
        ({"texts": ["a", "b"]}, ["a", "b"]),
        ({"text": "a", "comments": [{"text": "b"}]}, ["a"]),
        ({"data": {"text": "a"}, "includes": {"tweets": [{"text": "b"}]}}, ["a"]),
        ({"name": "Les amis du lundi", "messages": []}, []),
        ([{"text": "cut \ud83dé", "score": float("nan")}], ["cut \ufffdé"]),
        ({"said": "il pleut ce soir", "tags": ["lundi"], "more": [{"text": "pluie"}]}, ["il pleut ce soir"]),
        ([{"full_text": "ok", "source": "<a>X for the Web</a>"}], ["ok"]),
        ([], []),
    ],
)
def test_what_is_a_post(read, value, texts):
    assert [row.text for row in read("a.json", json.dumps(value))] == texts


def test_posts_under_other_keys_are_counted(read, notes):
    assert len(read("a.json", json.dumps({"data": RECORDS, "includes": {"tweets": RECORDS[:2]}}))) == 3
    assert notes[-1] == "skipped texts under 'includes': 2, from a.json:1"


def test_telegram(read):
    styled = ["va voir ", {"type": "link", "text": "example.org"}, " stp"]
    messages = [{"id": 1, "type": "service", "text": ""}, {"id": 2, "from": "Zoé", "text": styled}]
    chat = {"name": "Les amis du lundi soir", "id": 5, "messages": messages}
    expected = [(1, ""), (2, "va voir example.org stp")]
    assert posts_and_ids(read("result.json", json.dumps(chat, indent=1))) == expected
    account = {"contacts": {"list": [{"first_name": "Bob"}]}, "chats": {"list": [chat, chat | {"name": "B"}]}}
    rows = read("result.json", json.dumps(account, indent=1))
    assert posts_and_ids(rows) == expected * 2
    assert (rows[3].fields["parent_name"], rows[3].fields["from"]) == ("B", "Zoé")


def test_an_array_on_one_line_is_not_held_in_memory(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"data": [{"text": "le chat " * 500}] * 8000}))
    rows = iter(Corpus([tmp_path / "a.json"]))
    tracemalloc.start()
    try:
        assert sum(1 for _ in rows) == 8000
        assert tracemalloc.get_traced_memory()[1] < 3_000_000
    finally:
        tracemalloc.stop()


JSON_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text('a"\\é🦊\n]', max_size=9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab", max_size=2), inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(JSON_VALUES, max_size=4))
def test_json_may_be_cut_into_segments_anywhere(values):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_scanner, "BLOCK", 1)
        scanner = json_scanner.Scanner(json.dumps(values, indent=1), "a")
        assert [scanner.value() for _ in scanner.entries()] == values


@pytest.mark.parametrize(
    ("stamp", "time"),
    [
        ("{} - ", "12/03/2024, 14:05"),
        ("{} - ", "12/03/2024 à 14:05"),
        ("{} - ", "3/12/24, 2:05\u202fPM"),
        ("{} - ", "2024-03-12, 14 h 05"),
        ("[{}] ", "12/03/2024 14:05:33"),
        ("\u200e[{}] ", "12.03.24, 2:05:33 p.m."),
    ],
)
def test_whatsapp(read, notes, stamp, time):
    entries = [
        'Bob a renommé le groupe "Sortie: lundi"',
        "Zoé M.: rdv: 8h\r\n\r\nou 9h",
        "Bob: <Médias omis>",
    ]
    entries += ["Bob: \u200eimage absente", "\u202a+33 6 00\u202c: ok <3 <This message was edited>"]
    rows = read("chat.txt", "".join(f"{stamp.format(time)}{entry}\r\n" for entry in entries))
    assert [row.fields for row in rows] == [
        {"time": time, "author": "Zoé M.", "text": "rdv: 8h\n\nou 9h"},
        {"time": time, "author": "+33 6 00", "text": "ok <3"},
    ]
    assert notes[-1].endswith("omitted photos: 3, from chat.txt:1")


def test_a_post_that_starts_with_a_date_is_no_chat(read):
    assert len(read("a.txt", "12/03/2024 14:05 - rdv chez Bob\nok: je viens\n")) == 2


@pytest.mark.parametrize(
    "files",
    [
        {"data/tweets.js": TWEETS, "data/account.js": "x", "data/like.js": "x", "data/README.txt": "no post"},
        {"_chat.txt": "".join(f"[12/03/2024 14:05:33] Bob: {post}\n" for post in POSTS), "a.jpg": "x"},
        {"outbox.json": json.dumps(SHAPES["outbox"]), "actor.json": "{}", "likes.json": '["no post"]'},
        {"a.txt": POSTS[0], "b/c.json": json.dumps(RECORDS[1:]), "__MACOSX/._a.txt": "x"},
    ],
    ids=["X", "WhatsApp", "Mastodon", "any"],
)
def test_an_archive_gives_its_posts_packed_or_unpacked(tmp_path, files):
    with ZipFile(tmp_path / "a.zip", "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
        archive.extractall(tmp_path / "a")
    assert list(read_texts([tmp_path / "a.zip"])) == list(read_texts([tmp_path / "a"])) == POSTS


def test_a_dump_of_reddit_has_a_long_window(tmp_path):
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    lines = "".join(json.dumps({"body": post, "author": "bob"}) + "\n" for post in POSTS)
    content = compressor.compress(lines.encode()) + compressor.flush()
    with pytest.raises(zstd.ZstdError):
        zstd.decompress(content)
    (tmp_path / "RC_2020-01.zst").write_bytes(content)
    assert list(read_texts([tmp_path])) == POSTS
