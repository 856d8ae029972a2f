"""Say in bits how good a context-free grammar is for a corpus."""

from importlib import import_module
from typing import TYPE_CHECKING

# Each name is imported on first use, so that a command pays only for what it needs.
_EXPORTS = {
    "checking.check": "check",
    "comparing.compare": "compare",
    "comparing.comparison": "Comparison",
    "explaining.explain": "Explanation explain",
    "corpus.corpus": "Corpus",
    "corpus.reading": "load_corpus",
    "errors": "GrambitsError",
    "formats.loading": "load_grammar parse_grammar",
    "formats.nltk": "from_nltk",
    "formats.writing": "to_cfg to_json to_lark",
    "grammar.rules": "Grammar",
    "program.export": "to_prolog",
    "program.complexity": "Complexity complexity",
    "derivations.derive": "derive",
    "derivations.generate": "replay shortest",
    "packing.pack": "Packed pack",
    "packing.unpack": "Unpacked unpack",
    "scoring.result": "Score",
    "derivations.sampling": "sample",
    "scoring.score": "score",
}

if TYPE_CHECKING:
    from grambits.checking.check import check as check
    from grambits.comparing.compare import compare as compare
    from grambits.comparing.comparison import Comparison as Comparison
    from grambits.corpus.corpus import Corpus as Corpus
    from grambits.corpus.reading import load_corpus as load_corpus
    from grambits.derivations.derive import derive as derive
    from grambits.derivations.generate import replay as replay
    from grambits.derivations.generate import shortest as shortest
    from grambits.derivations.sampling import sample as sample
    from grambits.errors import GrambitsError as GrambitsError
    from grambits.explaining.explain import Explanation as Explanation
    from grambits.explaining.explain import explain as explain
    from grambits.formats.loading import load_grammar as load_grammar
    from grambits.formats.loading import parse_grammar as parse_grammar
    from grambits.formats.nltk import from_nltk as from_nltk
    from grambits.formats.writing import to_cfg as to_cfg
    from grambits.formats.writing import to_json as to_json
    from grambits.formats.writing import to_lark as to_lark
    from grambits.grammar.rules import Grammar as Grammar
    from grambits.packing.pack import Packed as Packed
    from grambits.packing.pack import pack as pack
    from grambits.packing.unpack import Unpacked as Unpacked
    from grambits.packing.unpack import unpack as unpack
    from grambits.program.complexity import Complexity as Complexity
    from grambits.program.complexity import complexity as complexity
    from grambits.program.export import to_prolog as to_prolog
    from grambits.scoring.result import Score as Score
    from grambits.scoring.score import score as score
else:
    _HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'grambits' has no attribute {name!r}")
        return getattr(import_module(f"grambits.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
