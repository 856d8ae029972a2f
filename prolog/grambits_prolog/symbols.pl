:- module(symbols, [clause_symbols/2]).

/** <module> Flatten a clause to the symbols that the complexity coder sends
*/

:- set_prolog_flag(optimise, true).

%!  clause_symbols(@Clause, -Symbols:list) is det.
%
%   Symbols are the head of Clause, its neck, its goals and a stop. Each is one of
%   `[name, Text, Arity]`, `[atom, Text]`, `[string, Text]`, `[codes, Text]`, `[number, Text]`,
%   `[variable, Number]` and `[mark, Text]`.

clause_symbols(Clause, Symbols) :-
    copy_term(Clause, Copy),
    term_variables(Copy, Variables),
    number_variables(Variables, 0),
    clause_parts(Copy, Symbols, [[mark, '.']]).

% The number is an attribute, since any term that stood for a variable could occur in the program.
number_variables([], _).
number_variables([Variable|Variables], Number) :-
    put_attr(Variable, symbols, Number),
    Next is Number + 1,
    number_variables(Variables, Next).

clause_parts(Clause) -->
    { compound(Clause),
      compound_name_arguments(Clause, Neck, [Head, Body]),
      ( Neck == (:-) ; Neck == (-->) )
    }, !,
    goal(Head, (:-)), [[mark, Neck]], goals(Body, Neck).
clause_parts(Fact) -->
    goal(Fact, (:-)).

goals(Body, Neck) -->
    { nonvar(Body), Body = (First, Rest) }, !,
    goals(First, Neck), goals(Rest, Neck).
goals(Goal, Neck) -->
    goal(Goal, Neck).

goal(Goal, _) -->
    { atom(Goal) }, !,
    [[name, Goal, 0]].
goal(Goal, Neck) -->
    { compound(Goal),
      compound_name_arity(Goal, Written, Arity),
      control(Written, Arity, Neck, Name, NeckInside), !,
      compound_name_arguments(Goal, _, Goals)
    },
    [[name, Name, Arity]], each_goal(Goals, NeckInside).
goal(Goal, _) -->
    term(Goal).

each_goal([], _) --> [].
each_goal([Goal|Goals], Neck) --> goal(Goal, Neck), each_goal(Goals, Neck).

%!  control(+Written, +Arity, +Neck, -Name, -NeckInside) is semidet.
%
%   In a clause with Neck, Written/Arity is a control construct, whose arguments are goals. It is
%   sent as Name, and its arguments are read as in a clause with NeckInside.

control(',',   2, Neck,  ',',   Neck).
control(;,     2, Neck,  ;,     Neck).
control('|',   2, Neck,  ;,     Neck).
control(->,    2, Neck,  ->,    Neck).
control(*->,   2, Neck,  *->,   Neck).
control(\+,    1, Neck,  \+,    Neck).
control({},    1, _,     {},    (:-)).
control(inner, 2, (-->), inner, (-->)).

term(Term) -->
    (   { var(Term) }
    ->  { get_attr(Term, symbols, Number) }, [[variable, Number]]
    ;   { Term == [] }
    ->  [[mark, '['], [mark, ']']]
    ;   { Term = [_|_] }
    ->  [[mark, '[']], elements(Term), [[mark, ']']]
    ;   { Term = '$codes'(Text), string(Text) }
    ->  [[codes, Text]]
    ;   { compound(Term) }
    ->  { compound_name_arguments(Term, Name, Arguments),
          length(Arguments, Arity),
          ( atom(Name) -> Text = Name ; term_to_atom(Name, Text) )
        },
        [[name, Text, Arity]], elements(Arguments)
    ;   { atom(Term) }
    ->  [[atom, Term]]
    ;   { string(Term) }
    ->  [[string, Term]]
    ;   { term_to_atom(Term, Text) }, [[number, Text]]
    ).

elements(List) -->
    (   { List == [] }
    ->  []
    ;   { nonvar(List), List = [Element|Rest] }
    ->  term(Element), elements(Rest)
    ;   [[mark, '|']], term(List)
    ).
