:- use_module(library(plunit)).
:- use_module('../grambits_prolog/shortest').

% S -> C S | nothing, where the class C has the tokens 7 and 8.
grammar([[[1, 0], []], [7, 8]]).

:- begin_tests(shortest).

test(shortest_first, all(A == [[[], [7], [8], [7, 7], [7, 8]]])) :-
    grammar(Grammar),
    shortest(Grammar, 0, 5, 100, A).

test(too_long, all(A == ["too_long"])) :-
    grammar(Grammar),
    shortest(Grammar, 0, 5, 1, A).

:- end_tests(shortest).
