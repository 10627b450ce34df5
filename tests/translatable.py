"""Finds every string that is marked for translation, with no need of gettext's tools."""

import ast
import re
from pathlib import Path

from django.utils.translation.template import templatize

ROOT = Path(__file__).parent.parent
LOCALE = ROOT / "conversations/dialogue/locale"
_TEXT = r"""u?('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_CALL = re.compile(rf"gettext(?:_lazy|_noop)?\(\s*{_TEXT}(?:, {_TEXT})?")


def marked_strings():
    """Each is a string, or a singular and a plural."""
    sources = [path.read_text() for path in sorted(ROOT.glob("conversations/**/*.py"))]
    sources += [templatize(path.read_text()) for path in sorted(ROOT.glob("templates/**/*.html"))]
    calls = (tuple(map(ast.literal_eval, filter(None, call))) for source in sources for call in _CALL.findall(source))
    return list(dict.fromkeys(call if len(call) > 1 else call[0] for call in calls))
