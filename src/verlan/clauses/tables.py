"""A language's ``clauses.toml``. docs/clauses.md explains its keys."""

from functools import lru_cache

from msgspec import field

from verlan.languages import load_language
from verlan.languages.tables import Table

Lemmas = frozenset[str]
Patterns = tuple[str, ...]
"""See `verlan.clauses.graph.matches`."""


class Roles(Table):
    modals: Lemmas = frozenset()
    """Auxiliaries and verbs whose negation reaches the verb that completes them."""
    subject_control: Lemmas = frozenset()
    """Predicates whose subject, and not their object or recipient, is the subject of their complement."""
    object_raising: Lemmas = frozenset()
    """Adjectives whose subject is the object of their complement: ``easy to use``."""
    recipient_verbs: Lemmas = frozenset()
    recipient_prepositions: Lemmas = frozenset()
    not_recipients: Lemmas = frozenset()
    """Pronouns that a treebank calls indirect objects, and that stand for a place or a thing."""
    agent_prepositions: Lemmas = frozenset()
    impersonal: Patterns = ()
    """Expressions whose first word is a subject that stands for nothing."""
    relative_pronouns: Lemmas = frozenset()
    bare_relatives: bool = False
    """Whether a relative clause may leave out the pronoun for its object: ``the film I saw``."""
    adverbial_nouns: Lemmas = frozenset()
    """Nouns that are not the object of such a clause: ``the day I left``."""


class Tenses(Table):
    perfect_auxiliaries: Lemmas = frozenset()
    future_auxiliaries: Lemmas = frozenset()
    conditional_auxiliaries: Lemmas = frozenset()
    future_verbs: Patterns = ()
    """Verbs that only give a tense to the infinitive after them, and so have no clause of their own."""
    past_verbs: Patterns = ()


class Negation(Table):
    particles: Lemmas = frozenset()
    """Words before the verb that need a second negative word: ``ne``."""
    particle_suffices: Lemmas = frozenset()
    """Verbs that a particle negates with no second word."""
    adverbs: Patterns = ()
    adverbs_follow: frozenset[str] = frozenset()
    """The UPOS of finite verbs that are negated by an adverb just after them, wherever it is attached."""
    words: Patterns = ()
    """Pronouns, determiners and conjunctions that negate the clause of which they are a main part."""
    exceptions: Patterns = ()
    """Expressions whose words negate nothing."""
    shared_across: Lemmas = frozenset()
    """Conjunctions that carry a negation on to the next predicate."""


class Questions(Table):
    openers: Patterns = ()
    """Expressions that make a question of the next clause, and are no clause themselves."""
    words: Lemmas = frozenset()
    """Interrogative words that make a question of a main clause even with no question mark."""
    inverted: Patterns = ()
    """A verb and the subject after it."""
    exceptions: Patterns = ()
    """Expressions in which such a word or inversion asks nothing."""


class ClauseTables(Table):
    roles: Roles = field(default_factory=Roles)
    tenses: Tenses = field(default_factory=Tenses)
    negation: Negation = field(default_factory=Negation)
    questions: Questions = field(default_factory=Questions)


@lru_cache(maxsize=16)
def clause_tables(language: str) -> ClauseTables:
    return load_language(language).read("clauses", ClauseTables)
