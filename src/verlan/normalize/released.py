"""What the normaliser parts of release 0.2.0 lack, and are given when they are loaded."""

DIGESTS_OF_0_2_0 = {
    "c88f7e854a1f25cc9490a1ac31c2b78a6f38bc5e7bd6896a466e19efc8eb3b5a": (
        "b3913f2963aac5369d4267c6457072caf045266427cf6bc56c4cbf28a15dc248"
    ),
    "92aebb7d207fb6979ebd88f051d1c92ba53e0b6295a907724c1d7c2713e5c3bf": (
        "100c2da752457716707f828274fdfc9ff520eb4e197b44461f62cada778a9e9e"
    ),
}
"""The digests that 0.2.0 stored for French and English, each with the `tables_digest` of today's tables, with
which its stored shortlists still serve."""

CALIBRATION_OF_0_2_0 = {
    "name": -1.48,
    "name beside a name": 0.53,
    "name foreign frequency": -0.25,
    "name in capitals": 0.89,
    "name joined": -2.14,
    "name length": 2.63,
    "name noise": 0.79,
    "name short": -1.01,
    "other": 0.33,
    "other abroad": 1.7,
    "other capital": 0.73,
    "other casual": -0.56,
    "other flawless": 0.74,
    "other frequency": -0.22,
    "other high odds": 0.46,
    "other kind abbreviation": -0.19,
    "other kind accent": 0.21,
    "other kind apostrophe": 0.54,
    "other kind contraction": 0.3,
    "other kind homophone": -0.47,
    "other kind phonetic": -0.68,
    "other kind split": 0.67,
    "other letter": 0.3,
    "other low odds": 0.56,
    "other noise": 0.82,
    "other odds": 0.51,
    "pronoun": 4.01,
    "shouting": -0.62,
    "shouting a name": 1.27,
    "shouting alone": 1.33,
    "shouting beside an unknown word": -0.96,
    "shouting frequency": 1.64,
    "shouting neighbours": 1.44,
    "shouting no word": -1.32,
    "shouting short": -0.27,
    "word": 0.54,
    "word casual": -0.63,
    "word flawless": 1.82,
    "word kind apostrophe": 1.38,
    "word kind contraction": -1.35,
    "word kind homophone": -0.25,
    "word kind join": 2.35,
    "word kind typo": -0.5,
    "word low odds": 0.76,
    "word noise": -0.54,
    "word odds": 0.86,
    "word shouted": 0.65,
    "word unknown neighbour": -0.42,
}
"""Fitted by ``recipes.normalizer_calibration`` on the changes that the two shipped parts make to the labelled
training posts. One set serves any language, so it has no clue that names a word."""
