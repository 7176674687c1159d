"""Patterns over words and their dependencies, in the notation of Semgrex (Chambers et al. 2007)."""

from __future__ import annotations

from dataclasses import replace

from verlan.treebank.pattern import PatternParser
from verlan.treebank.pattern_lexemes import VALUES, Lexeme, lexer, values_test
from verlan.treebank.pattern_parts import (
    SAME,
    Combined,
    Condition,
    Description,
    Node,
    Related,
    Relation,
    Step,
    converse,
)

_PAIRS = {
    (">", "<"): Step("any"),
    (">>", "<<"): Step("any", "+"),
    (">++", "<--"): Step("right"),
    (">--", "<++"): Step("left"),
    (".", "-"): Step("next"),
    ("..", "--"): Step("next", "+"),
    ("$+", "$-"): Step("next sister"),
    ("$++", "$--"): Step("sister", "+"),
}
_RELATIONS: dict[str, Relation] = {
    "==": SAME,
    **{forwards: ((step,),) for (forwards, _), step in _PAIRS.items()},
    **{backwards: converse(((step,),)) for (_, backwards), step in _PAIRS.items()},
}
_WITH_A_NAME = (">", "<", ">++", "<--", ">--", "<++")


class SemgrexParser(PatternParser):
    notation = lexer(operator=r"==|>>|<<|[<>$](?:\+\+?|--?)?|\.\.?|--?", word=r"\w+(?::\w+)*")
    a_relation = "a relation such as >nsubj or ."

    def description(self) -> Description:
        negated = self.skip("!")
        self.require("{", "a word, such as {} or {lemma:chat}")
        return Description(self.attributes(), negated, of_word=True)

    def related(self, operator: Lexeme, depth: int) -> Condition:
        if operator.text not in _RELATIONS:
            raise operator.error(f"{operator.text} is not a supported relation")
        relation = _RELATIONS[operator.text]
        if self.skip("%") or self.peek().kind not in VALUES:
            return Related(relation, self.node(depth))
        if operator.text not in _WITH_A_NAME:
            raise self.peek().error(f"{operator.text} takes no name; expected a word, such as {{deprel:obj}}")
        # The name of a relation is an attribute of its dependent.
        test = values_test("deprel", self.values("a relation"))
        has_name = Related(SAME, Node(Description((test,), of_word=True)))
        other = self.node(depth)
        if operator.text[0] == ">":
            return Related(relation, replace(other, conditions=(has_name, *other.conditions)))
        return Combined("&", (has_name, Related(relation, other)))
