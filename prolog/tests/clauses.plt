:- use_module(library(plunit)).
:- use_module('../grambits_prolog/clauses').

:- begin_tests(clauses).

answer(Text, Answer) :-
    text_clauses(Text, 3, false, Answer).

test(positions_and_shared_symbols,
     all(A == [["read", [[name, a, 0], [mark, '.']], [[1, 0, 2, 0, 1], [2, 7, 9, 0, 1]],
                [[3, 6]]]])) :-
    answer("a. % b\na.", A).

test(directives_are_not_run, all(A == [["read", [], [], []]])) :-
    answer(":- halt.", A).

test(operators_end_with_the_file, all(Defined == [false])) :-
    answer(":- op(700, xfx, likes). a likes b.", ["read"|_]),
    ( current_op(_, _, likes) -> Defined = true ; Defined = false ).

test(operators_cannot_leave_the_module, fail) :-
    answer(":- op(700, xfx, user:likes).", _),
    current_op(_, _, user:likes).

test(syntax_error, all(A == [["refused", 2, operator_expected]])) :-
    answer("a.\nb c.", A).

test(brackets_count_by_clause, all(Status == ["read"])) :-
    answer("a([b]). a([b]).", [Status|_]).

test(quoted_brackets_hide_no_depth, all(A == [["refused", 1, brackets]])) :-
    answer("a(')', a(')', a(')', a(b)))).", A).

:- end_tests(clauses).
