"""Patterns over phrase trees, in the notation of Tregex (Levy and Andrew 2006)."""

from __future__ import annotations

import re

from verlan.tree import split_label
from verlan.treebank.pattern import Parser
from verlan.treebank.pattern_parts import SAME, Condition, Description, Related, Relation, Step, converse
from verlan.treebank.pattern_tokens import Token, lexer, values_test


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


class TregexParser(Parser):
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
        tokens = self.values("a label")
        if any(token.text == "__" for token in tokens):
            return Description((), negated)
        for token in tokens if bare else ():
            if token.kind == "word" and (category := split_label(token.text)[0]) != token.text:
                cause = f"@ drops a label's function, so @{token.text} cannot match"
                raise token.error(
                    f"{cause}; write {token.text} for that label, or @{category} for any function"
                )
        return Description((values_test("category" if bare else "label", tokens),), negated)

    def related(self, operator: Token, depth: int) -> Condition:
        if re.fullmatch(r"[<>]-?[1-9]\d*", operator.text):
            down = ((Step(int(operator.text[1:])),),)
            return Related(down if operator.text[0] == "<" else converse(down), self.node(depth))
        if operator.text not in _RELATIONS:
            raise operator.error(f"{operator.text} is not a supported relation")
        return Related(_RELATIONS[operator.text], self.node(depth))
