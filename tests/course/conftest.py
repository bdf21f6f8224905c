import re

import pytest


@pytest.fixture
def bare_figures():
    """Finds quantities that were typed and not computed. One that is no fact is written {{ "20 minutes" }}."""

    def find(text):
        without_figures = re.sub(r"\{\{.*?\}\}", " ", text)
        prose = re.sub(r"```.*?```|`[^`\n]*`|\]\([^)]*\)", " ", without_figures, flags=re.DOTALL)
        units = r"[kM]\b|%|×|\s(?:USD|tokens|lines|characters|seconds|minutes|hours)\b"
        return re.findall(rf"\d[\d,.]*(?:{units})|\d{{1,3}}(?:,\d{{3}})+", prose)

    return find
