"""The public forms of the writers and the transforms, which take a grammar in any form.

Like `score`, each accepts a path, an NLTK grammar, or a result that has a grammar.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar, cast

from grambits.formats.writers import fuzzing_book, lark, native, top_down
from grambits.grammar import transforms
from grambits.grammar.rules import Grammar
from grambits.inputs import GrammarLike, as_grammar
from grambits.prolog import export

Rest = ParamSpec("Rest")
Result = TypeVar("Result")


def _for_any(
    function: Callable[Concatenate[Grammar, Rest], Result],
) -> Callable[Concatenate[GrammarLike, Rest], Result]:
    """Return `function` with its first argument converted by `as_grammar`."""

    @wraps(function)
    def converting(grammar: GrammarLike, *rest: Rest.args, **named: Rest.kwargs) -> Result:
        return function(as_grammar(grammar), *rest, **named)

    converting.__module__ = __name__  # Pickle finds a function by its module and name.
    return cast("Callable[Concatenate[GrammarLike, Rest], Result]", converting)


to_antlr = _for_any(top_down.to_antlr)
to_cfg = _for_any(native.to_cfg)
to_gbnf = _for_any(top_down.to_gbnf)
to_json = _for_any(fuzzing_book.to_json)
to_lark = _for_any(lark.to_lark)
to_prolog = _for_any(export.to_prolog)

fold = _for_any(transforms.fold)
merge = _for_any(transforms.merge)
rename = _for_any(transforms.rename)
reweight = _for_any(transforms.reweight)
trim = _for_any(transforms.trim)
unfold = _for_any(transforms.unfold)
