"""Rank grammars on a corpus, and say how sure the ranking is.

`compare.py` is the entry point, and the work goes in this order:

    gathering.py    finds and reads the grammars
    contenders.py   scores a grammar, or one of the two baselines
    contest.py      measures every contender, and makes an `Entry` for each
    examiner.py     adds precision and recall, with the help of accuracy.py, judge.py and spacing.py
    standings.py    orders the entries, and tests the leads with intervals.py
    comparison.py   holds the result

A golden grammar is the true grammar of the language. An oracle is a command that tells valid text
from invalid. Whichever of the two is given is called the judge.
"""
