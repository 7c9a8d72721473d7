"""A knowledge base that is kept in a file beside the study file."""

from pathlib import Path

from kb.effects.model import Knowledge, KnowledgeRule
from kb.effects.program import EFFECT, VOCABULARY
from kb.logic import KnowledgeBase, Source
from kb.logic.syntax import read_program


def with_file(knowledge: Knowledge, path: Path) -> Knowledge:
    """The same knowledge with the file's text among its rules, so that it stands alone.

    Each clause that concludes an effect becomes a rule with its own figures. A file of facts alone is given
    the starter's rules.
    """
    source = Source(read_program(path), str(path))
    clauses = KnowledgeBase.parse(VOCABULARY, source).rules.get(EFFECT, [])
    rules = list(knowledge.rules if knowledge.rules or clauses else Knowledge().rules)
    remainder = ""
    position = 0
    for number, clause in enumerate(clauses, 1):
        start, end = clause.span
        rules.append(KnowledgeRule(name=f"{path.name}, rule {number}", text=source.text[start:end]))
        remainder += source.text[position:start]
        position = end
    remainder += source.text[position:]
    rules.append(KnowledgeRule(name=path.name, text=remainder.strip()))
    return knowledge.model_copy(update={"file": None, "rules": tuple(rules)})
