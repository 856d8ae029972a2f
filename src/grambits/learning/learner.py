from __future__ import annotations
from random import Random
from grambits.learning.lexing.guessing import guess_lexer
from grambits.learning.lexing.terminals import Terminals, repeated
from grambits.learning.search.descent import Evidence
from grambits.learning.search.parsing import TokenParser
from grambits.learning.search.runs import Run
from grambits.learning.spelling.observations import Observations
from grambits.learning.spelling.spelling import spelled
from grambits.learning.knobs import K
class Learner:
    def __init__(self, texts, unit, budget):
        self.unit, self.budget = unit, budget
        texts = Random(budget.seed).sample(sorted(texts), len(texts))
        if unit!="chars": texts=texts[:600]
        self.terminals = T = Terminals(texts, guess_lexer(texts) if unit == "chars" else None)
        S = [s.sentence for s in T.samples]
        self.evidence = Evidence(T.matches(), T.brackets(S), S, list(repeated((s.tokens for s in T.samples),K('MASK',10**6))),T.delimiters())
    def run(self):
        b=self.budget
        found=[Run(self.evidence,b.weight,f"{b.seed} {i}",b.deadline,None,0).result() for i in range(K("STARTS",2))]
        self.best=min(found,key=lambda f:f.bits)
        first=[round(f.bits) for f in found]
        self.best=Run(self.evidence,b.weight,f"{b.seed} x",b.deadline,self.best.counts,K("WORK",0)*10**6).result()
        if K("V",0): print(first, round(self.best.bits))
    def source(self):
        counts=self.best.counts; seen=Observations(counts)
        for tree,s in zip(TokenParser(counts,self.evidence.matches).trees(self.evidence.sentences),self.terminals.samples):
            seen.add(tree,s.tokens)
        used={r for r,_ in seen.values}|{r for r,_ in seen.gaps}
        counts={r:n for r,n in counts.items() if r in used or len(r)==1 or all(ord(c)%2==0 for c in r)}
        return spelled(counts,seen,self.terminals,self.unit)
