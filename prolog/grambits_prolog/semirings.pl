:- module(semirings, [one/2, times/4, totals/3, spread/4, row_pairs/2]).

/** <module> Weights, and sparse vectors of them as lists of Key-Weight

The semirings are those of base/algebra/semirings.py. `best` and `sum` work on costs in bits, and
`count` on numbers of derivations. A count of -1 stands for infinitely many.
*/

:- use_module(tables).
:- set_prolog_flag(optimise, true).

%!  spread(+Vector, +Matrix, +Semiring, -Result) is det.
%
%   Multiply a vector by a table whose rows are lists of [Key, Weight].

spread(Vector, Matrix, Semiring, Result) :-
    products(Vector, Matrix, Semiring, Products),
    totals(Products, Semiring, Result).

products([], _, _, []).
products([Key-Weight|Pairs], Matrix, Semiring, Products) :-
    at(Key, Matrix, Row),
    scaled(Row, Semiring, Weight, Products, More),
    products(Pairs, Matrix, Semiring, More).

scaled([], _, _, Pairs, Pairs).
scaled([[Key, Left]|Row], Semiring, Right, [Key-Weight|Pairs0], Pairs) :-
    times(Semiring, Left, Right, Weight),
    scaled(Row, Semiring, Right, Pairs0, Pairs).

%!  row_pairs(+Row, -Vector) is det.

row_pairs([], []).
row_pairs([[Key, Weight]|Row], [Key-Weight|Pairs]) :-
    row_pairs(Row, Pairs).

%!  totals(+Pairs, +Semiring, -Vector) is det.
%
%   Vector is sorted, with the weights of equal keys added.

totals(Pairs, Semiring, Totals) :-
    keysort(Pairs, Sorted),
    merged(Sorted, Semiring, Totals).

merged([], _, []).
merged([Key-Weight|Pairs], Semiring, Totals) :-
    merged(Pairs, Key, Weight, Semiring, Totals).

merged([], Key, Weight, _, [Key-Weight]).
merged([Key1-Weight1|Pairs], Key0, Weight0, Semiring, Totals) :-
    (   Key1 =:= Key0
    ->  plus(Semiring, Weight0, Weight1, Weight),
        merged(Pairs, Key0, Weight, Semiring, Totals)
    ;   Totals = [Key0-Weight0|More],
        merged(Pairs, Key1, Weight1, Semiring, More)
    ).

%!  one(+Semiring, -Weight) is det.

one(best, 0.0).
one(sum, 0.0).
one(count, 1).

%!  times(+Semiring, +Left, +Right, -Weight) is det.

times(best, Left, Right, Cost) :-
    Cost is Left + Right.
times(sum, Left, Right, Cost) :-
    Cost is Left + Right.
times(count, Left, Right, Count) :-
    (   Left > 0, Right > 0
    ->  Count is Left * Right
    ;   Count = -1
    ).

plus(best, Left, Right, Cost) :-
    Cost is min(Left, Right).
plus(sum, Left, Right, Cost) :-
    Cost is min(Left, Right) - log(1 + 2.0 ** max(-64.0, -abs(Left - Right))) / log(2).
plus(count, Left, Right, Count) :-
    (   Left > 0, Right > 0
    ->  Count is Left + Right
    ;   Count = -1
    ).
