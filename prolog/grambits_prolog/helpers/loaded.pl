% Parts is the body of a rule of Name, read from the clause that Prolog made of it.
gb_body(Name, Parts) :-
    functor(Head, Name, 2),
    clause(Head, Body),
    gb_clause_parts(Head, Body, Parts).
