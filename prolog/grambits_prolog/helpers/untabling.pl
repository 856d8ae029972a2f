% A predicate that replaces a tabled one of another file would go on giving that one's answers.
:- initialization(forall(( source_file(grambits(_), File), source_file(Head, File),
                           functor(Head, _, 2), \+ predicate_property(Head, tabled) ),
                         ( ignore(unwrap_predicate(Head, table)), abolish_table_subgoals(Head) ))).
