:- module(grambits_dcg, [use_grammar/2, derivation/3, derivation/5, sentence/1, generated/3]).

/** <module> Derive sentences from the clauses of a grammar

The clauses are data here, and are never called. use_grammar/2 files them as facts, and all else
is relations over those facts. A symbol is a nonterminal's name, word(Word) or class(Goal).
*/

:- set_module(base(system)).  % A nonterminal may have the name of a predicate that is used here.
:- use_module(library(apply), [include/3, maplist/3]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, nth0/3, sum_list/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- set_prolog_flag(optimise, true).

:- dynamic setting/1, class_test/1, choices/2, alternative/3, rule/6.
:- meta_predicate use_grammar(+, 2).

%!  use_grammar(+Terms:list, :ClassTest) is det.
%
%   The grammar is now the DCG rules and the grambits/1 facts among Terms.
%   call(ClassTest, Goal, Word) tells whether a class such as one_of([a, z]) has Word.

use_grammar(Terms, ClassTest) :-
    abolish_module_tables(grambits_dcg),
    forall(member(Fact, [setting(_), class_test(_), choices(_, _), alternative(_, _, _),
                         rule(_, _, _, _, _, _)]),
           retractall(Fact)),
    assertz(class_test(ClassTest)),
    forall(member(grambits(Setting), Terms), assertz(setting(Setting))),
    findall(Head-Body, ( member((Head --> Body), Terms), atom(Head) ), Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    forall(member(Head-Bodies, Groups), add_nonterminal(Head, Bodies)),
    forall(( setting(free_stop), setting(start(Start)), Tree =.. [Start, []] ),
           assertz(rule(Start, [], [], Tree, [], 0.0))).

%   rule(Head, Symbols, Subtrees, Tree, Keys, Bits): Tree has one of Subtrees for each symbol.
add_nonterminal(Head, Bodies) :-
    (   setting(weights(Head, Weights))
    ->  true
    ;   findall(1, member(_, Bodies), Weights)
    ),
    sum_list(Weights, Total),
    length(Bodies, Count),
    assertz(choices(Head, Count)),
    add_rules(Bodies, Weights, Head, 0, Count, Total).

add_rules([], [], _, _, _, _).
add_rules([Body|Bodies], [Weight|Weights], Head, Key, Count, Total) :-
    node(Head, Body, Tree, Subtrees, [], Symbols, []),
    assertz(alternative(Head, Key, Symbols)),
    forall(member(class(Class), Symbols), add_class(Class)),
    (   Weight > 0
    ->  key(Key, Count, Keys, []),
        Bits is (log(Total) - log(Weight)) / log(2),
        assertz(rule(Head, Symbols, Subtrees, Tree, Keys, Bits))
    ;   true
    ),
    Next is Key + 1,
    add_rules(Bodies, Weights, Head, Next, Count, Total).

%   To generate from a class is to choose one of its members in the lexicon.
add_class(Class) :-
    (   choices(class(Class), _)
    ->  true
    ;   setting(lexicon(Lexicon)),
        include(in_class(Class), Lexicon, Members),
        length(Members, Count),
        assertz(choices(class(Class), Count)),
        forall(nth0(Key, Members, Word), assertz(alternative(class(Class), Key, [word(Word)])))
    ).

%   A node with its subtrees, as a difference list, and the symbols at its frontier.
node(Label, Body, Tree, Subtrees0, Subtrees) -->
    children(Body, Children, [], Subtrees0, Subtrees),
    { Children == [] -> Tree =.. [Label, []] ; Tree =.. [Label|Children] }.

children(Body, Children0, Children, Subtrees0, Subtrees) -->
    (   { Body = (First, Rest) }
    ->  children(First, Children0, Children1, Subtrees0, Subtrees1),
        children(Rest, Children1, Children, Subtrees1, Subtrees)
    ;   { Body = inner(Label, Inside) }
    ->  { Children0 = [Tree|Children] },
        node(Label, Inside, Tree, Subtrees0, Subtrees)
    ;   { Body == [] }
    ->  { Children0 = Children, Subtrees0 = Subtrees }
    ;   { leaf(Body, Symbol, Rest), Children0 = [Tree|Children1], Subtrees0 = [Tree|Subtrees1] },
        [Symbol],
        children(Rest, Children1, Children, Subtrees1, Subtrees)
    ).

leaf([Word|Words], Symbol, Words) :- !,
    ( var(Word) -> Symbol = class(any) ; Symbol = word(Word) ).
leaf(Name, Name, []) :-
    atom(Name), !.
leaf(Goal, class(Goal), []) :-
    (   memberchk(Goal, [one_of(_), matching(_), unknown(_)])
    ->  true
    ;   throw(error(domain_error(plain_rule, Goal), _))
    ).

in_class(Class, Word) :-
    (   Class == any
    ->  true
    ;   class_test(Test),
        once(call(Test, Class, Word))
    ).

%   A choice among one has no key.
key(Key, Count) -->
    ( { Count > 1 } -> [Key] ; [] ).


%!  derives(+Tokens, +Symbol, -Length) is nondet.
%
%   Symbol derives the first Length of Tokens. A token is word(Word), or open(Terminal), which
%   Terminal then matches, or `any`. Tabling makes left recursion and cycles end.

:- table nonterminal_derives/3, rest_derives/3.

derives([Token|_], word(Word), 1) :-
    matches(Token, word(Word)).
derives([Token|_], class(Class), 1) :-
    matches(Token, class(Class)).
derives(Tokens, Name, Length) :-
    atom(Name),
    nonterminal_derives(Tokens, Name, Length).

nonterminal_derives(Tokens, Name, Length) :-
    rule(Name, Symbols, _, _, _, _),
    symbols_derive(Symbols, Tokens, Length).

symbols_derive([], _, 0).
symbols_derive([Symbol|Symbols], Tokens, Length) :-
    derives(Tokens, Symbol, First),
    after(First, Tokens, Later),
    ( Symbols == [] -> Rest = 0 ; rest_derives(Later, Symbols, Rest) ),
    Length is First + Rest.

rest_derives(Tokens, Symbols, Length) :-
    symbols_derive(Symbols, Tokens, Length).

matches(word(Word), word(Word)).
matches(word(Word), class(Class)) :-
    in_class(Class, Word).
matches(open(Terminal), Terminal).
matches(any, Terminal) :-
    once(terminal_word(Terminal, _)).

terminal_word(word(Word), Word).
terminal_word(class(Class), Word) :-
    alternative(class(Class), _, [word(Word)]).

after(Count, Tokens, Later) :-
    length(Skipped, Count),
    append(Skipped, Later, Tokens).

%   The tables of earlier sentences would only fill the memory.
start_derives(Tokens) :-
    abolish_table_subgoals(nonterminal_derives(_, _, _)),
    abolish_table_subgoals(rest_derives(_, _, _)),
    setting(start(Start)),
    derives(Tokens, Start, Length),
    length(Tokens, Length).


%!  derivation(?Words, -Tree, -Bits) is nondet.
%!  derivation(+Words, +Lexicon, -Tree, -Keys, -Bits) is nondet.
%
%   Each derivation of Words, with the keys and the cost of its choices. A class chooses among
%   its members in Lexicon, which is by default the distinct Words. With a cycle a sentence has
%   infinitely many derivations, so those in which a symbol derives just itself are left out.

derivation(Words, Tree, Bits) :-
    ( ground(Words) -> true ; sentence(Words) ),
    list_to_set(Words, Lexicon),
    derivation(Words, Lexicon, Tree, _, Bits).

derivation(Words, Lexicon, Tree, Keys, Bits) :-
    maplist(token, Words, Tokens),
    once(start_derives(Tokens)),
    setting(start(Start)),
    length(Tokens, Length),
    tree(Start, Tokens, Length, [], Lexicon, Tree, Bits, Keys, []).

%   Above are the ancestors that derive these same tokens, as Name-Length.
tree(word(Word), _, _, _, _, Word, 0.0) --> [].
tree(class(Class), [word(Word)|_], _, _, Lexicon, Word, Bits) -->
    { include(in_class(Class), Lexicon, Members),
      once(nth0(Key, Members, Word)),
      length(Members, Count),
      Bits is log(Count) / log(2)
    },
    key(Key, Count).
tree(Name, Tokens, Length, Above, Lexicon, Tree, Bits, Keys0, Keys) :-
    atom(Name),
    \+ memberchk(Name-Length, Above),
    rule(Name, Symbols, Subtrees, Tree, Own, OwnBits),
    append(Own, Keys1, Keys0),
    trees(Symbols, Tokens, Length, [Name-Length|Above], Lexicon, Subtrees, Below, Keys1, Keys),
    Bits is OwnBits + Below.

trees([], _, 0, _, _, [], 0.0) --> [].
trees([Symbol|Symbols], Tokens, Length, Above, Lexicon, [Tree|Trees], Bits) -->
    { setof(First, split(Symbol, Symbols, Tokens, Length, First), Firsts),
      member(First, Firsts),
      after(First, Tokens, Later),
      Rest is Length - First
    },
    tree(Symbol, Tokens, First, Above, Lexicon, Tree, FirstBits),
    trees(Symbols, Later, Rest, Above, Lexicon, Trees, RestBits),
    { Bits is FirstBits + RestBits }.

%   Checking the rest first means that no subtree is built in vain.
split(Symbol, Symbols, Tokens, Length, First) :-
    derives(Tokens, Symbol, First),
    First =< Length,
    after(First, Tokens, Later),
    rest_derives(Later, Symbols, Rest),
    First + Rest =:= Length.


%!  sentence(?Words) is nondet.
%
%   Each sentence once, shortest first and then in alphabetical order. Words are chosen from left
%   to right, each among those after which the sentence can still be finished.

sentence(Words) :-
    ( is_list(Words) -> true ; possible_length(0, Length), length(Words, Length) ),
    filled(Words).

filled(Words) :-
    (   append(Known, [Word|Later], Words), var(Word)
    ->  append(Known, [open(Terminal)|Later], Pattern),
        maplist(token, Pattern, Tokens),
        findall(Word, ( start_derives(Tokens), terminal_word(Terminal, Word) ), Found),
        sort(Found, Next),
        ( ground(Later) -> member(Word, Next) ; member(Word, Next), filled(Words) )
    ;   maplist(token, Words, Tokens),
        once(start_derives(Tokens))
    ).

token(Word, Token) :-
    (   var(Word) -> Token = any
    ;   Word = open(_) -> Token = Word
    ;   Token = word(Word)
    ).

%   Counts up from Least, and ends if the language does.
possible_length(Least, Length) :-
    setting(start(Start)),
    longest(Least, Start, Longest),
    Longest >= Least,
    (   Length = Least
    ;   Next is Least + 1,
        possible_length(Next, Length)
    ).

%   The most tokens that a symbol derives, counted up to Cap. It fails for one that never finishes.
:- table longest(_, _, max).

longest(Cap, Name, Length) :-
    rule(Name, Symbols, _, _, _, _),
    total_length(Symbols, Cap, 0, Total),
    Length is min(Cap, Total).

total_length([], _, Total, Total).
total_length([Symbol|Symbols], Cap, Total0, Total) :-
    ( atom(Symbol) -> longest(Cap, Symbol, Length) ; matches(any, Symbol), Length = 1 ),
    Total1 is Total0 + Length,
    total_length(Symbols, Cap, Total1, Total).


%!  generated(+Keys, +MostSteps, -Sentences) is det.
%
%   The generator of Smith, Witten, Cleary and Legg (1994), Figure 1: derive sentences until Keys
%   are used up. With the setting `free_stop`, the start symbol then derives nothing.
%
%   @throws key_error(Problem, Symbol, KeysLeft)

generated(Keys0, MostSteps, [Words|Sentences]) :-
    setting(start(Start)),
    expansion([Start], MostSteps, Keys0, Keys, Words),
    (   Keys == []
    ->  Sentences = []
    ;   same_term(Keys, Keys0)
    ->  throw(key_error(no_choice, Start, Keys))
    ;   generated(Keys, MostSteps, Sentences)
    ).

expansion([], _, Keys, Keys, []).
expansion([Symbol|Symbols], Steps, Keys0, Keys, Words) :-
    (   Symbol = word(Word)
    ->  Words = [Word|Later],
        expansion(Symbols, Steps, Keys0, Keys, Later)
    ;   Steps > 0
    ->  Fewer is Steps - 1,
        chosen(Symbol, Keys0, Keys1, Alternative),
        append(Alternative, Symbols, Agenda),
        expansion(Agenda, Fewer, Keys1, Keys, Words)
    ;   throw(key_error(too_long, Symbol, Keys0))
    ).

chosen(Symbol, Keys0, Keys, Alternative) :-
    (   Keys0 == [], setting(free_stop), setting(start(Symbol))
    ->  Keys = [], Alternative = []
    ;   choices(Symbol, Count), Count > 0
    ->  (   Count =:= 1 -> Key = 0, Keys = Keys0
        ;   Keys0 = [Key|Keys] -> true
        ;   throw(key_error(no_key, Symbol, []))
        ),
        (   alternative(Symbol, Key, Alternative)
        ->  true
        ;   throw(key_error(bad_key, Symbol, Keys0))
        )
    ;   throw(key_error(no_alternative, Symbol, Keys0))
    ).
