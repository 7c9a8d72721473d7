"""djLint indents templates, but never breaks a sentence: that is left to whoever writes it."""

from pathlib import Path

TEMPLATES = Path(__file__).resolve().parents[1] / "templates"
LONGEST_LINE = 160


def test_no_line_is_too_long():
    too_long = [
        f"{path.relative_to(TEMPLATES)}:{number}"
        for path in TEMPLATES.rglob("*.html")
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1)
        if len(line) > LONGEST_LINE
    ]
    assert too_long == []
