% A predicate that replaces a tabled one of another file would go on giving that one's answers.
:- initialization(forall(( current_predicate(Name/2), functor(Goal, Name, 2),
                           \+ predicate_property(Goal, tabled),
                           current_predicate_wrapper(Goal, table, _, _) ),
                         ( table(Name//0), untable(Name//0) ))).
