gb_body(Name, Parts) :-
    functor(Head, Name, 2),
    clause(Head, Body),
    gb_clause_parts(Head, Body, Parts).
