"""What drugs are expected to do to vital signs."""

from kb.lazy import exports

_HOMES = {
    "Knowledge": "kb.effects.model",
    "Reasoner": "kb.effects.reasoner",
    "check": "kb.effects.checks",
    "expected_effects": "kb.effects.reasoner",
    "oppositions": "kb.effects.checks",
    "with_file": "kb.effects.files",
}
__all__ = list(_HOMES)
__getattr__ = exports(_HOMES)
