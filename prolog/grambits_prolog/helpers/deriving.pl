% derivation/3, derivation/5, sentence/1 and generated/3 work from the clauses as they now stand.
% Their helpers begin with gb_. A symbol is the name of a nonterminal, word(Word) or class(Goal).

:- table gb_tabled_at/1, gb_rules/2, gb_symbols/2, gb_members/2, gb_name_derives/4,
         gb_rest_derives/4, gb_longest(_, _, max).

% Each question first empties the tables, if a clause has changed since they were made. It also
% declares them again, since SWI-Prolog 9.0 drops all tabling when it reloads a file.
gb_refresh :-
    gb_generation(Now),
    (   current_predicate_wrapper(gb_tabled_at(_), table, _, _), gb_tabled_at(Then), Then == Now
    ->  true
    ;   table((gb_tabled_at/1, gb_rules/2, gb_symbols/2, gb_members/2, gb_name_derives/4,
               gb_rest_derives/4, gb_longest(_, _, max))),
        forall(lists:member(Goal, [gb_tabled_at(_), gb_rules(_, _), gb_symbols(_, _),
                                   gb_members(_, _), gb_longest(_, _, _)]),
               abolish_table_subgoals(Goal)),
        gb_tabled_at(_)
    ).

gb_tabled_at(Generation) :-
    gb_generation(Generation).

gb_generation(Generation) :-
    context_module(Module),
    module_property(Module, last_modified_generation(Generation)).

% Parts are the symbols and inner nodes of a DCG body.
gb_parts(Goals, Parts) :-
    dcg_translate_rule((rule --> Goals), (Head :- Body)),
    gb_clause_parts(Head, Body, Parts).

% Run the body of a translated clause, but let each nonterminal put goal(Goal) into the list of
% tokens instead of being called. That list then holds the symbols of the rule.
gb_clause_parts(Head, Body, Parts) :-
    Head =.. [_, Items, []],
    gb_follow(Body),
    findall(Part, ( lists:member(Item, Items), gb_part(Item, Part) ), Parts).

gb_follow(true) :- !.
gb_follow(fail) :- !, fail.
gb_follow(Left = Right) :- !, Left = Right.
gb_follow((First, Rest)) :- !, gb_follow(First), gb_follow(Rest).
gb_follow((First ; Rest)) :- !, ( gb_follow(First) ; gb_follow(Rest) ).
gb_follow(Call) :-
    Call =.. Written,
    (   lists:append([Name|Arguments], [[goal(Goal)|Rest], Rest], Written),
        Goal =.. [Name|Arguments],
        ( atom(Goal) ; memberchk(Goal, [one_of(_), matching(_), unknown(_), inner(_, _)]) )
    ->  true
    ;   throw(error(domain_error(plain_rule, Call), _))
    ).

gb_part(Item, Part) :-
    (   var(Item) -> Part = class(any)
    ;   atomic(Item) -> Part = word(Item)
    ;   Item = goal(inner(Label, Goals)) -> gb_parts(Goals, Parts), Part = inner(Label, Parts)
    ;   Item = goal(Name), atom(Name) -> ( grambits(foot(Name)) -> Part = foot() ; Part = Name )
    ;   Item = goal(Class), Part = class(Class)
    ).

% Rules are rule(Symbols, Subtrees, Tree, Keys, Bits), where Tree has a subtree for each symbol.
gb_rules(Name, Rules) :-
    findall(Parts, gb_body(Name, Parts), Bodies),
    length(Bodies, Count),
    ( grambits(weights(Name, Weights)) -> true ; findall(1, between(1, Count, _), Weights) ),
    (   pairs:pairs_keys_values(Weighted, Weights, Bodies)
    ->  lists:sum_list(Weights, Total)
    ;   throw(error(domain_error(one_weight_for_each_clause, weights(Name, Weights)), _))
    ),
    findall(rule(Symbols, Subtrees, Tree, Keys, Bits),
            (   lists:nth0(Key, Weighted, Weight-Parts),
                Weight > 0,
                gb_template(Name, Parts, Symbols, Subtrees, Tree),
                gb_key(Key, Count, Keys, []),
                Bits is (log(Total) - log(Weight)) / log(2)
            ;   grambits(free_stop), grambits(start(Name)),
                Symbols-Subtrees-Keys-Bits = []-[]-[]-0.0,
                Tree =.. [Name, []]
            ),
            Rules).

gb_symbols(Name, Symbols) :-
    gb_rules(Name, Rules),
    lists:member(rule(Symbols, _, _, _, _), Rules).

% A key is the number of a chosen alternative. Where there is only one, no key is needed.
gb_key(Key, Count) -->
    ( { Count > 1 } -> [Key] ; [] ).

gb_template(Name, Parts, Symbols, Subtrees, Tree) :-
    (   grambits(site(Name))
    ->  Tree = Foot^Around,
        gb_children(Parts, Foot, [Around], Subtrees, [], Symbols, [])
    ;   gb_node(Name, Parts, _, Tree, Subtrees, [], Symbols, [])
    ).

% These list the symbols below a node, and give their subtrees as a difference list.
gb_node(Label, Parts, Foot, Tree, Subtrees0, Subtrees) -->
    gb_children(Parts, Foot, Children, Subtrees0, Subtrees),
    { Children == [] -> Tree =.. [Label, []] ; Tree =.. [Label|Children] }.

gb_children([], _, [], Subtrees, Subtrees) --> [].
gb_children([Part|Parts], Foot, [Tree|Trees], Subtrees0, Subtrees) -->
    (   { Part = inner(Label, Inside) }
    ->  gb_node(Label, Inside, Foot, Tree, Subtrees0, Subtrees1)
    ;   { Subtrees0 = [Tree|Subtrees1], ( Part == foot() -> Tree = Foot ; true ) },
        [Part]
    ),
    gb_children(Parts, Foot, Trees, Subtrees1, Subtrees).

gb_in_class(Class, Word) :-
    ( Class == any -> true ; once(call(Class, [Word], [])) ).

gb_members(Class, Members) :-
    grambits(lexicon(Lexicon)),
    findall(Word, ( lists:member(Word, Lexicon), gb_in_class(Class, Word) ), Members).

% Symbol derives the first Length of Tokens. A token is word(Word), or the wildcard `any`, or
% open(Terminal), a wildcard that is bound to the terminal that matches it. Only a tree-adjoining
% grammar binds the Gap.
gb_derives(word(Word), [Token|_], 1, _) :-
    gb_matches(Token, word(Word)).
gb_derives(class(Class), [Token|_], 1, _) :-
    gb_matches(Token, class(Class)).
gb_derives(Name, Tokens, Length, _) :-
    atom(Name),
    gb_name_derives(Tokens, Name, Length, _).

gb_name_derives(Tokens, Name, Length, Gap) :-
    gb_symbols(Name, Symbols),
    ( Symbols == [] -> Length = 0 ; gb_symbols_derive(Tokens, Symbols, Length, Gap) ).

gb_rest_derives(Tokens, Symbols, Length, Gap) :-
    gb_symbols_derive(Tokens, Symbols, Length, Gap).

gb_symbols_derive(Tokens, [Symbol|Symbols], Length, Gap) :-
    gb_derives(Symbol, Tokens, First, Gap),
    gb_after(First, Tokens, Later),
    gb_all_derive(Symbols, Later, Rest, Gap),
    Length is First + Rest.

% The table is asked with free variables, so that one table serves every length and gap.
gb_all_derive([], _, 0, _).
gb_all_derive([Symbol|Symbols], Tokens, Length, Gap) :-
    gb_rest_derives(Tokens, [Symbol|Symbols], AnyLength, AnyGap),
    AnyLength-AnyGap = Length-Gap.

gb_matches(word(Word), word(Word)).
gb_matches(word(Word), class(Class)) :- gb_in_class(Class, Word).
gb_matches(open(Terminal), Terminal).
gb_matches(any, Terminal) :- once(gb_word(Terminal, _)).

gb_word(word(Word), Word).
gb_word(class(Class), Word) :- gb_members(Class, Members), lists:member(Word, Members).

gb_after(Count, Tokens, Later) :-
    length(Skipped, Count),
    lists:append(Skipped, Later, Tokens).

% The start symbol derives Words, among which there may be variables and one open(Terminal).
gb_start_derives(Words, Tokens) :-
    abolish_table_subgoals(gb_name_derives(_, _, _, _)),
    abolish_table_subgoals(gb_rest_derives(_, _, _, _)),
    gb_tokens(Words, Tokens),
    grambits(start(Start)),
    gb_derives(Start, Tokens, Length, _),
    length(Tokens, Length).

gb_tokens([], []).
gb_tokens([Word|Words], [Token|Tokens]) :-
    ( var(Word) -> Token = any ; Word = open(_) -> Token = Word ; Token = word(Word) ),
    gb_tokens(Words, Tokens).

%!  derivation(?Words, -Tree, -Bits) is nondet.
%!  derivation(+Words, +Lexicon, -Tree, -Keys, -Bits) is nondet.
%
%   Each derivation of Words, with the keys and the cost of its choices. A class chooses among
%   its members in Lexicon, which is by default the distinct Words. With a cycle a sentence has
%   infinitely many derivations, so those in which a symbol derives just itself are left out.

derivation(Words, Tree, Bits) :-
    ( ground(Words) -> true ; sentence(Words) ),
    lists:list_to_set(Words, Lexicon),
    derivation(Words, Lexicon, Tree, _, Bits).

derivation(Words, Lexicon, Tree, Keys, Bits) :-
    gb_refresh,
    once(gb_start_derives(Words, Tokens)),
    grambits(start(Start)),
    length(Tokens, Length),
    gb_tree(Start, span(Tokens, Length, none), [], Lexicon, Tree, Bits, Keys, []).

% Build a tree over a span, and list its keys. Above has the ancestors with their spans. Meeting
% one of them again would mean going round a cycle.
gb_tree(word(Word), _, _, _, Word, 0.0) --> [].
gb_tree(class(Class), span([word(Word)|_], _, _), _, Lexicon, Word, Bits) -->
    { findall(Member, ( lists:member(Member, Lexicon), gb_in_class(Class, Member) ), Members),
      once(lists:nth0(Key, Members, Word)),
      length(Members, Count),
      Bits is log(Count) / log(2)
    },
    gb_key(Key, Count).
gb_tree(Name, span(Tokens, Length, Gap), Above, Lexicon, Tree, Bits) -->
    { atom(Name),
      ( grambits(site(Name)) -> Own = Gap ; Own = none ),
      \+ memberchk(Name-Length-Own, Above),
      gb_rules(Name, Rules),
      lists:member(rule(Symbols, Subtrees, Tree, Keys, OwnBits), Rules)
    },
    ( { Keys = [Key] } -> [Key] ; [] ),
    gb_trees(Symbols, span(Tokens, Length, Own), [Name-Length-Own|Above], Lexicon, Subtrees, Below),
    { Bits is OwnBits + Below }.

gb_trees([], span(_, 0, _), _, _, [], 0.0) --> [].
gb_trees([Symbol|Symbols], span(Tokens, Length, Gap), Above, Lexicon, [Tree|Trees], Bits) -->
    { setof(First, gb_split(Symbol, Symbols, Tokens, Length, Gap, First), Firsts),
      lists:member(First, Firsts),
      gb_after(First, Tokens, Later),
      Rest is Length - First
    },
    gb_tree(Symbol, span(Tokens, First, Gap), Above, Lexicon, Tree, FirstBits),
    gb_trees(Symbols, span(Later, Rest, Gap), Above, Lexicon, Trees, RestBits),
    { Bits is FirstBits + RestBits }.

% Checking the rest first means that no subtree is built in vain.
gb_split(Symbol, Symbols, Tokens, Length, Gap, First) :-
    gb_derives(Symbol, Tokens, First, Gap),
    First =< Length,
    gb_after(First, Tokens, Later),
    Rest is Length - First,
    once(gb_all_derive(Symbols, Later, Rest, Gap)).

%!  sentence(?Words) is nondet.
%
%   Each sentence once, shortest first and then in alphabetical order. Words are chosen from left
%   to right, each among those after which the sentence can still be finished.

sentence(Words) :-
    gb_refresh,
    ( is_list(Words) -> true ; gb_length(0, Length), length(Words, Length) ),
    gb_filled(Words).

gb_filled(Words) :-
    (   lists:append(Known, [Word|Later], Words), var(Word)
    ->  lists:append(Known, [open(Terminal)|Later], Pattern),
        findall(Word, ( gb_start_derives(Pattern, _), gb_word(Terminal, Word) ), Found),
        sort(Found, Next),
        ( ground(Later) -> lists:member(Word, Next) ; lists:member(Word, Next), gb_filled(Words) )
    ;   once(gb_start_derives(Words, _))
    ).

% Length counts up from Least. If the language is finite, it stops at the longest sentence.
gb_length(Least, Length) :-
    grambits(start(Start)),
    gb_longest(Least, Start, Longest),
    Longest >= Least,
    ( Length = Least ; Next is Least + 1, gb_length(Next, Length) ).

% Length is the most tokens that Name derives, counted up to Cap. It fails if Name never finishes.
gb_longest(Cap, Name, Length) :-
    gb_symbols(Name, Symbols),
    gb_total_length(Symbols, Cap, 0, Total),
    Length is min(Cap, Total).

gb_total_length([], _, Total, Total).
gb_total_length([Symbol|Symbols], Cap, Total0, Total) :-
    ( atom(Symbol) -> gb_longest(Cap, Symbol, Length) ; gb_matches(any, Symbol), Length = 1 ),
    Total1 is Total0 + Length,
    gb_total_length(Symbols, Cap, Total1, Total).

%!  generated(+Keys, +MostSteps, -Sentences) is det.
%
%   The generator of Smith, Witten, Cleary and Legg (1994), Figure 1: it derives sentences until
%   Keys are used up. With the setting `free_stop`, the start symbol then derives nothing.
%
%   @throws key_error(Problem, Symbol, KeysLeft)

generated(Keys, MostSteps, Sentences) :-
    gb_refresh,
    trie_new(Known),
    gb_generated(Keys, Known, MostSteps, Sentences).

gb_generated(Keys0, Known, MostSteps, [Words|Sentences]) :-
    grambits(start(Start)),
    gb_expansion([Start], Known, _, MostSteps-Keys0, _-Keys, Words, []),
    (   Keys == [] -> Sentences = []
    ;   same_term(Keys, Keys0) -> throw(key_error(no_choice, Start, Keys))
    ;   gb_generated(Keys, Known, MostSteps, Sentences)
    ).

% List the words that the keys derive from some symbols. The state is the steps and keys left.
gb_expansion([], _, _, State, State) --> [].
gb_expansion([Symbol|Symbols], Known, Foot, Steps-Keys0, State) -->
    (   { Symbol = word(Word) }
    ->  [Word],
        gb_expansion(Symbols, Known, Foot, Steps-Keys0, State)
    ;   { ( Steps > 0 -> Fewer is Steps - 1 ; throw(key_error(too_long, Symbol, Keys0)) ),
          gb_chosen(Symbol, Known, Keys0, Keys, Alternative),
          lists:append(Alternative, Symbols, Agenda)
        },
        gb_expansion(Agenda, Known, Foot, Fewer-Keys, State)
    ).

gb_chosen(Symbol, _, [], [], []) :-
    grambits(free_stop), grambits(start(Symbol)), !.
gb_chosen(Symbol, Known, Keys0, Keys, Alternative) :-
    gb_choices(Symbol, Known, Count),
    (   Count =:= 0 -> throw(key_error(no_alternative, Symbol, Keys0))
    ;   Count =:= 1 -> Key = 0, Keys = Keys0
    ;   Keys0 = [Key|Keys] -> true
    ;   throw(key_error(no_key, Symbol, []))
    ),
    (   trie_lookup(Known, Symbol-Key, Alternative) -> true
    ;   throw(key_error(bad_key, Symbol, Keys0))
    ).

% Symbol has Count alternatives, which are now in the trie Known under their keys.
gb_choices(Symbol, Known, Count) :-
    trie_lookup(Known, Symbol, Count), !.
gb_choices(Symbol, Known, Count) :-
    (   atom(Symbol)
    ->  findall(Own, ( gb_body(Symbol, Parts), gb_template(Symbol, Parts, Own, _, _) ), All)
    ;   findall([word(Word)], gb_word(Symbol, Word), All)
    ),
    forall(lists:nth0(Key, All, Alternative), trie_insert(Known, Symbol-Key, Alternative)),
    length(All, Count),
    trie_insert(Known, Symbol, Count).
