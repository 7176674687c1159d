"""How often the verb of a very short sentence is tagged as one, and is given its subject.

    python -m benchmarks.short_sentences DATA_DIR [--model DIR] [--engine NAME]

Each sentence is a subject and then a verb. The verbs are the commonest words of the raw text that the lexicon
lists as verbs alone, with a form of the third person singular.
"""

from collections import Counter
from itertools import cycle, islice

import verlan
from benchmarks.arguments import parser_for
from benchmarks.sets import raw, table

VERBS = 500
LANGUAGES = {
    "fr": (
        ("edited-tatoeba", "V", "3s"),
        ["Le chat {}.", "Marie {}.", "Mon frère {}.", "La voisine {}", "Paul {} !", "Ce bébé {}.", "Léa {}"],
    ),
    "en": (
        ("reddit", "VBZ", ""),
        [
            "The cat {}.",
            "Mary {}.",
            "My brother {}.",
            "This baby {}",
            "Paul {}!",
            "Our teacher {}.",
            "Zoe {}",
        ],
    ),
}


def main() -> None:
    parser = parser_for(__doc__, "lang", "engine")
    parser.add_argument("--model", help="a model folder, in place of the shipped model")
    options, rows = parser.parse_args(), []
    for lang in options.languages:
        nlp = verlan.load(options.model or lang, engine=options.engine)
        (corpus, tag, letters), frames = LANGUAGES[lang]
        lexicon, verb_tags = nlp.lexicon, set(nlp.projection.anchors)
        counts = Counter(
            word for post in islice(raw(options.data_dir, lang, corpus), 100_000) for word in post.split()
        )
        verbs = (
            word
            for word, _ in counts.most_common()
            if word.islower()
            and verb_tags.issuperset(lexicon.tags(word))
            and any(set(letters) <= set(code) for code in lexicon.inflections(word, tag))
        )
        cases = list(zip(cycle(frames), list(islice(verbs, VERBS)) * 2))
        documents = nlp.pipe(frame.format(verb) for frame, verb in cases)
        words = [document.sentences[0].ud_words for document in documents]
        tagged = [any(word.upos in ("VERB", "AUX") for word in own) for own in words]
        parsed = [any(word.deprel.startswith("nsubj") for word in own) for own in words]
        rows.append((lang, len(words), *(100 * sum(found) / len(found) for found in (tagged, parsed))))
    table(["Language", "Sentences", "With a verb, %", "With a subject, %"], rows)


if __name__ == "__main__":
    main()
