% These are the derivations of a tree-adjoining grammar. What the first goal of a node derives goes
% around that node, which takes the place of the foot. No DCG can do that, so the rules are not
% loaded. The module at the end reads them, and answers phrase/2 too.
:- if(false).

{clauses}
:- endif.

:- assertz(({start}(Words, Rest) :-
                lists:append(First, Rest, Words), grambits_dcg:sentence(First))).
