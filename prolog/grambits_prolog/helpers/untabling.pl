% If another file tabled a predicate of the same name, its old answers would stay. This drops them.
:- initialization(forall(( current_predicate(Name/2), functor(Goal, Name, 2),
                           \+ predicate_property(Goal, tabled),
                           current_predicate_wrapper(Goal, table, _, _) ),
                         ( table(Name//0), untable(Name//0) ))).
