:- use_module(library(plunit)).
:- use_module('../grambits_prolog/engine').

% S -> S S | a. Node 0 is S, 1 the goal, and 2 is after the first S. Symbol 1 is the word.
load_pairs(Semiring, One, Choice) :-
    load([Semiring, 0, 100000, 1000000],
         [ [0, 0, 2, 0, 0, [], [], One, 0],
           [2, 0, 0, 0, 1, [], [], Choice, 1],
           [0, 1, 0, 1, 0, [], [], Choice, 0]
         ],
         [[[0, One]]], [[1, [[1, One]]], [2, []]], [0b10, 0b10], [0b11, 0b01, 0b10], [[]], [], _).

:- begin_tests(engine).

test(counts_in_hexadecimal, all(A == [[[["2a"], 6]]])) :-
    load_pairs("count", 1, 1),
    total([[0, 0, 0, 0, 0, 0]], -1, A).

test(least_cost_and_where_a_sentence_fails, all(A == [[[[5.0], 3], [[], 1], [[], 0]]])) :-
    load_pairs("best", 0.0, 1.0),
    total([[0, 0, 0], [0, 1, 0], []], -1, A).

test(summed_cost, all(Cost == [4.0])) :-
    load_pairs("sum", 0.0, 1.0),
    total([[0, 0, 0]], -1, [[[Cost], 3]]).

test(the_shorter_last_child_wins_a_tie, all(A == [[[[0, 0, 1, 1, 1], [0, 1, 0, 1, 1]]]])) :-
    load_pairs("best", 0.0, 1.0),
    cheapest(5, 100, [[0, 0, 0]], -1, A).

test(too_many_steps, all(A == [["too_long"]])) :-
    load_pairs("best", 0.0, 1.0),
    cheapest(1, 4, [[0, 0, 0]], -1, A).

test(too_slow, all(A == [["too_slow"]])) :-
    load_pairs("best", 0.0, 1.0),
    findall(0, between(1, 500, _), Tokens),
    total([Tokens], -1, A).

test(no_answers_past_the_budget, all(A == [[]])) :-
    load_pairs("best", 0.0, 1.0),
    total([[0, 0, 0]], 10, A).

:- end_tests(engine).
