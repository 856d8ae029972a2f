:- module(grambits_dcg, [use_grammar/2, derivation/3, derivation/5, sentence/1, generated/3]).

/** <module> Derive sentences from the clauses of a grammar

The clauses are data here, and are never called. use_grammar/2 files them as facts, and all else
is relations over those facts. A symbol is a nonterminal's name, word(Word) or class(Goal).

In a tree-adjoining grammar it may also be foot(), or adjoined(Site, Symbols): a node above Symbols,
with what the nonterminal Site derives around it.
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
    forall(( setting(foot(Foot)), member(Head-Body, Pairs), is_part(Foot, Body) ),
           assertz(setting(site(Head)))),
    forall(member(Head-Bodies, Groups), add_nonterminal(Head, Bodies)),
    forall(( setting(free_stop), setting(start(Start)), Tree =.. [Start, []] ),
           assertz(rule(Start, [], [], Tree, [], 0.0))).

is_part(Goal, Body) :-
    (   Body = (First, Rest) -> ( is_part(Goal, First) ; is_part(Goal, Rest) )
    ;   Body = inner(_, Inside) -> is_part(Goal, Inside)
    ;   Body == Goal
    ).

%   rule(Head, Symbols, Subtrees, Tree, Keys, Bits): Tree has one of Subtrees for each symbol.
%   That of a site is Node^Tree, where Node is still to take the place of the foot.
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
    (   setting(site(Head))
    ->  Tree = Foot^Around,
        children(Body, Foot, [Around], [], Subtrees, [], Symbols, [])
    ;   node(Head, Body, _, Tree, Subtrees, [], Symbols, [])
    ),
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
node(Label, Body, Foot, Tree, Subtrees0, Subtrees) -->
    (   { ( Body = (Site, Rest) -> true ; Body = Site, Rest = [] ), setting(site(Site)) }
    ->  { Subtrees0 = [adjoined(Node^Tree, Below)|Subtrees],
          node(Label, Rest, Foot, Node, Below, [], Symbols, [])
        },
        [adjoined(Site, Symbols)]
    ;   children(Body, Foot, Children, [], Subtrees0, Subtrees),
        { Children == [] -> Tree =.. [Label, []] ; Tree =.. [Label|Children] }
    ).

children(Body, Foot, Children0, Children, Subtrees0, Subtrees) -->
    (   { Body = (First, Rest) }
    ->  children(First, Foot, Children0, Children1, Subtrees0, Subtrees1),
        children(Rest, Foot, Children1, Children, Subtrees1, Subtrees)
    ;   { Body = inner(Label, Inside) }
    ->  { Children0 = [Tree|Children] },
        node(Label, Inside, Foot, Tree, Subtrees0, Subtrees)
    ;   { Body == [] }
    ->  { Children0 = Children, Subtrees0 = Subtrees }
    ;   { leaf(Body, Symbol, Rest),
          ( Symbol == foot() -> Tree = Foot ; true ),
          Children0 = [Tree|Children1],
          Subtrees0 = [Tree|Subtrees1]
        },
        [Symbol],
        children(Rest, Foot, Children1, Children, Subtrees1, Subtrees)
    ).

leaf([Word|Words], Symbol, Words) :- !,
    ( var(Word) -> Symbol = class(any) ; Symbol = word(Word) ).
leaf(Name, Symbol, []) :-
    atom(Name), !,
    ( setting(foot(Name)) -> Symbol = foot() ; Symbol = Name ).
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


%!  derives(+Symbol, +Tokens, -Length, ?Gap) is nondet.
%
%   Symbol derives the first Length of Tokens. A token is word(Word), or open(Terminal), which
%   Terminal then matches, or `any`. Tabling makes left recursion and cycles end.
%
%   A foot leaves Gap = gap(Left, Size): it skips Size tokens, where Left tokens are left.

:- table nonterminal_derives/4, rest_derives/4.

derives(word(Word), [Token|_], 1, _) :-
    matches(Token, word(Word)).
derives(class(Class), [Token|_], 1, _) :-
    matches(Token, class(Class)).
derives(foot(), Tokens, Size, gap(Left, Size)) :-
    length(Tokens, Left),
    between(0, Left, Size).
derives(adjoined(Site, Symbols), Tokens, Length, Gap) :-
    wraps(Site, Symbols, Tokens, Length, _, _, Gap).
derives(Name, Tokens, Length, _) :-
    atom(Name),
    nonterminal_derives(Tokens, Name, Length, _).

%   Site leaves a gap at the start of Inside, which Symbols fill.
wraps(Site, Symbols, Tokens, Length, gap(Left, Size), Inside, Gap) :-
    nonterminal_derives(Tokens, Site, AnyLength, SiteGap),
    AnyLength-SiteGap = Length-gap(Left, Size),
    length(Tokens, All),
    Before is All - Left,
    after(Before, Tokens, Inside),
    all_derive(Symbols, Inside, Size, Gap).

nonterminal_derives(Tokens, Name, Length, Gap) :-
    rule(Name, Symbols, _, _, _, _),
    symbols_derive(Symbols, Tokens, Length, Gap).

symbols_derive([], _, 0, _).
symbols_derive([Symbol|Symbols], Tokens, Length, Gap) :-
    derives(Symbol, Tokens, First, Gap),
    after(First, Tokens, Later),
    all_derive(Symbols, Later, Rest, Gap),
    Length is First + Rest.

%   The table is asked with free variables, so that one table serves every length and gap.
all_derive([], _, 0, _).
all_derive([Symbol|Symbols], Tokens, Length, Gap) :-
    rest_derives(Tokens, [Symbol|Symbols], AnyLength, AnyGap),
    AnyLength-AnyGap = Length-Gap.

rest_derives(Tokens, Symbols, Length, Gap) :-
    symbols_derive(Symbols, Tokens, Length, Gap).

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
    abolish_table_subgoals(nonterminal_derives(_, _, _, _)),
    abolish_table_subgoals(rest_derives(_, _, _, _)),
    setting(start(Start)),
    derives(Start, Tokens, Length, _),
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
    tree(Start, span(Tokens, Length, none), [], Lexicon, Tree, Bits, Keys, []).

%   Above are the ancestors, each with its length and gap. To meet one again is to go round a cycle.
tree(word(Word), _, _, _, Word, 0.0) --> [].
tree(foot(), _, _, _, _, 0.0) --> [].
tree(class(Class), span([word(Word)|_], _, _), _, Lexicon, Word, Bits) -->
    { include(in_class(Class), Lexicon, Members),
      once(nth0(Key, Members, Word)),
      length(Members, Count),
      Bits is log(Count) / log(2)
    },
    key(Key, Count).
tree(adjoined(Site, Symbols), span(Tokens, Length, Gap), Above, Lexicon,
     adjoined(Around, Trees), Bits) -->
    { setof(Own-Inside, wraps(Site, Symbols, Tokens, Length, Own, Inside, Gap), Ways),
      member(gap(Left, Size)-Inside, Ways)
    },
    tree(Site, span(Tokens, Length, gap(Left, Size)), Above, Lexicon, Around, AroundBits),
    trees(Symbols, span(Inside, Size, Gap), Above, Lexicon, Trees, InsideBits),
    { Bits is AroundBits + InsideBits }.
tree(Name, span(Tokens, Length, Gap), Above, Lexicon, Tree, Bits, Keys0, Keys) :-
    atom(Name),
    ( setting(site(Name)) -> Own = Gap ; Own = none ),
    \+ memberchk(Name-Length-Own, Above),
    rule(Name, Symbols, Subtrees, Tree, OwnKeys, OwnBits),
    append(OwnKeys, Keys1, Keys0),
    trees(Symbols, span(Tokens, Length, Own), [Name-Length-Own|Above], Lexicon, Subtrees, Below,
          Keys1, Keys),
    Bits is OwnBits + Below.

trees([], span(_, 0, _), _, _, [], 0.0) --> [].
trees([Symbol|Symbols], span(Tokens, Length, Gap), Above, Lexicon, [Tree|Trees], Bits) -->
    { setof(First, split(Symbol, Symbols, Tokens, Length, Gap, First), Firsts),
      member(First, Firsts),
      after(First, Tokens, Later),
      Rest is Length - First
    },
    tree(Symbol, span(Tokens, First, Gap), Above, Lexicon, Tree, FirstBits),
    trees(Symbols, span(Later, Rest, Gap), Above, Lexicon, Trees, RestBits),
    { Bits is FirstBits + RestBits }.

%   Checking the rest first means that no subtree is built in vain.
split(Symbol, Symbols, Tokens, Length, Gap, First) :-
    derives(Symbol, Tokens, First, Gap),
    First =< Length,
    after(First, Tokens, Later),
    Rest is Length - First,
    once(all_derive(Symbols, Later, Rest, Gap)).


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
    (   atom(Symbol) -> longest(Cap, Symbol, Length)
    ;   Symbol = adjoined(Site, Inside) -> total_length([Site|Inside], Cap, 0, Length)
    ;   Symbol == foot() -> Length = 0
    ;   matches(any, Symbol), Length = 1
    ),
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
    expansion([Start], _, MostSteps-Keys0, _-Keys, Words, []),
    (   Keys == []
    ->  Sentences = []
    ;   same_term(Keys, Keys0)
    ->  throw(key_error(no_choice, Start, Keys))
    ;   generated(Keys, MostSteps, Sentences)
    ).

%   The state is Steps-Keys, both as they are left. Foot has the words of the foot, as From-To.
expansion([], _, State, State) --> [].
expansion([Symbol|Symbols], Foot, State0, State) -->
    (   { Symbol = word(Word) }
    ->  [Word],
        expansion(Symbols, Foot, State0, State)
    ;   { Symbol == foot() }
    ->  words(Foot),
        expansion(Symbols, Foot, State0, State)
    ;   { Symbol = adjoined(Site, Inside) }
    ->  expansion([Site], From-To, State0, State1),
        { expansion(Inside, Foot, State1, State2, From, To) },
        expansion(Symbols, Foot, State2, State)
    ;   { State0 = Steps-Keys0,
          ( Steps > 0 -> Fewer is Steps - 1 ; throw(key_error(too_long, Symbol, Keys0)) ),
          chosen(Symbol, Keys0, Keys, Alternative),
          append(Alternative, Symbols, Agenda)
        },
        expansion(Agenda, Foot, Fewer-Keys, State)
    ).

words(From-To, From, To).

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
