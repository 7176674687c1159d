"""What can be chosen when training a tagger."""

from dataclasses import dataclass

from verlan.errors import InputError
from verlan.tagger.network import BLOCK


@dataclass(frozen=True)
class TaggerSettings:
    """The defaults were chosen on the development sets of Sequoia and EWT."""

    epochs: int = 10
    """Passes over the sentences; accuracy is flat beyond this."""
    most_words: int = 3_500_000
    """A large treebank gets fewer passes, so that training reads about this many words."""
    fewest_steps: int = 200
    """A tiny treebank gets more passes, so that its weights have time to move."""
    last_auxiliary_share: float = 0.1
    """The share of the auxiliary corpora that an epoch reads falls from 1 to this, so that training ends on
    the tagging conventions of the main corpus."""
    batch_words: int = 256
    """Small enough for the activations to stay in the processor's cache."""
    embedding_size: int = 32
    """A multiple of 8. Together with `hidden_size`, it decides how fast tagging is."""
    hidden_size: int = 64
    """A multiple of 8."""
    embedding_count: int = 10
    """A feature seen fewer times has weights for its tags but no embedding, which would only overfit."""
    context_count: int = 3
    """A context feature seen fewer times is dropped: rare ones would fill the model, for no gain."""
    sparse_rate: float = 0.2
    """AdaGrad's step for the weights that tie a feature to a tag."""
    embedding_rate: float = 0.04
    """AdaGrad's step for embeddings."""
    dense_rate: float = 0.002
    """Adam's step for the layers and transitions. All three steps fall linearly to zero."""
    feature_dropout: float = 0.3
    """Hiding features at random makes each useful alone, as it must be for an unknown word."""
    hidden_dropout: float = 0.2
    """The share of hidden units silenced at each word."""
    careless_share: float = 0.15
    """The share of sentences that each pass retypes without capitals, accents or final punctuation."""
    temperature: float = 1.15
    """Scores are divided by this after training, so that marginals match how often they are right."""

    def __post_init__(self) -> None:
        if self.embedding_size % BLOCK or self.hidden_size % BLOCK:
            raise InputError(f"the tagger's embedding_size and hidden_size must be multiples of {BLOCK}")
