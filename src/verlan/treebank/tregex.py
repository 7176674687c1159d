"""Patterns over phrase trees, in the notation of Tregex (Levy and Andrew 2006)."""

from __future__ import annotations

import re

from verlan.tree import split_label
from verlan.treebank.pattern import PatternParser
from verlan.treebank.pattern_lexemes import Lexeme, lexer, values_test
from verlan.treebank.pattern_parts import SAME, Condition, Description, Related, Relation, Step, converse


def _relations() -> dict[str, Relation]:
    children: dict[str, str | int] = {"": "any", ",": 1, "-": -1, "`": -1, ":": "only", "#": "head"}
    pairs: dict[tuple[str, str], tuple[Step, ...]] = {
        ("$+", "$-"): (Step("sister"),),
        ("$.", "$,"): (Step("sister"),),
        ("$++", "$--"): (Step("sister", "+"),),
        ("$..", "$,,"): (Step("sister", "+"),),
        (".", ","): (Step(-1, "*", backwards=True), Step("sister"), Step(1, "*")),
        ("..", ",,"): (Step("any", "*", backwards=True), Step("sister", "+"), Step("any", "*")),
    }
    for sign, edge in children.items():
        pairs[f"<{sign}", f">{sign}"] = (Step(edge),)
        pairs[f"<<{sign}", f">>{sign}"] = (Step(edge, "+"),)
    table: dict[str, Relation] = {"==": SAME, "<=": ((), (Step("any"),))}
    for (forwards, backwards), walk in pairs.items():
        table[forwards], table[backwards] = (walk,), converse((walk,))
    return table | {"$": table["$++"] + table["$--"]}


_RELATIONS = _relations()


class TregexParser(PatternParser):
    """Beyond Tregex, a leaf may be described by its word, as in ``NP <<# {lemma:chat}``."""

    notation = lexer(
        operator=r"==|[<>](?:-?\d{1,6}|\+|=|[<>]?[-,:`#]?)|\$(?:\+\+?|--?|\.\.?|,,?)?|\.\.?|,,?",
        word=r'[^\s(){}\[\]/|@!#&=?<>.,$:"~;]+(?:\$(?=[\s)\]|=]|$))?',
    )
    a_relation = "a relation such as < or $"

    def description(self) -> Description:
        negated = self.skip("!")
        if self.skip("{"):
            return Description(self.attributes(), negated, of_word=True)
        bare = self.skip("@")
        lexemes = self.values("a label")
        if any(lexeme.text == "__" for lexeme in lexemes):
            return Description((), negated)
        for lexeme in lexemes if bare else ():
            if lexeme.kind == "word" and (category := split_label(lexeme.text)[0]) != lexeme.text:
                cause = f"@ drops a label's function, so @{lexeme.text} cannot match"
                raise lexeme.error(
                    f"{cause}; write {lexeme.text} for that label, or @{category} for any function"
                )
        return Description((values_test("category" if bare else "label", lexemes),), negated)

    def related(self, operator: Lexeme, depth: int) -> Condition:
        if re.fullmatch(r"[<>]-?[1-9]\d*", operator.text):
            down = ((Step(int(operator.text[1:])),),)
            return Related(down if operator.text[0] == "<" else converse(down), self.node(depth))
        if operator.text not in _RELATIONS:
            raise operator.error(f"{operator.text} is not a supported relation")
        return Related(_RELATIONS[operator.text], self.node(depth))
