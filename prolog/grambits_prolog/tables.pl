:- module(tables, [at/3, put/3, list_table/2, filled_table/3, grouped_table/3]).

/** <module> Terms used as arrays, indexed from 0
*/

:- set_prolog_flag(optimise, true).

%!  at(+Index, +Table, -Value) is det.

at(Index, Table, Value) :-
    Position is Index + 1,
    arg(Position, Table, Value).

%!  put(+Index, +Table, +Value) is det.
%
%   Change the value at Index. The change is undone on backtracking.

put(Index, Table, Value) :-
    Position is Index + 1,
    setarg(Position, Table, Value).

%!  list_table(+Values:list, -Table) is det.

list_table(Values, Table) :-
    compound_name_arguments(Table, table, Values).

%!  filled_table(+Size, +Value, -Table) is det.

filled_table(Size, Value, Table) :-
    findall(Value, between(1, Size, _), Values),
    list_table(Values, Table).

%!  grouped_table(+Size, +Pairs, -Table) is det.
%
%   Table has at each index the values of the pairs with that key, last first.

grouped_table(Size, Pairs, Table) :-
    filled_table(Size, [], Table),
    put_all(Pairs, Table).

put_all([], _).
put_all([Index-Value|Pairs], Table) :-
    at(Index, Table, Values),
    put(Index, Table, [Value|Values]),
    put_all(Pairs, Table).
