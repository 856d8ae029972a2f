"""Show a result under `print` or in a notebook. This needs none of the optional extras."""

from __future__ import annotations

import html

from grambits.judging.comparing.comparison import Comparison
from grambits.judging.explaining.explain import Explanation
from grambits.judging.studying.result import Study
from grambits.report.comparison import comparison_sheet, comparison_text
from grambits.report.evaluation import evaluation_text
from grambits.report.explanation import explanation_text
from grambits.report.score import score_text
from grambits.report.study import study_sheet, study_text
from grambits.scoring.result import Score
from grambits.treebank.evaluation import Evaluation

TOP = 10
"""How many rows of each of an explanation's lists are shown."""


def text_of(result: object) -> str:
    match result:
        case Comparison():
            return comparison_text(result)
        case Study():
            return study_text(result)
        case Score():
            return score_text(result)
        case Explanation():
            return explanation_text(result, TOP)
        case Evaluation():
            return evaluation_text(result)
    return repr(result)


def html_of(result: object) -> str:
    match result:
        case Comparison():
            return comparison_sheet(result).html()
        case Study():
            return study_sheet(result).html()
    return f"<pre>{html.escape(text_of(result))}</pre>"
