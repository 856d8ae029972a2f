:- module(chart, [chart/5]).

/** <module> A weighted Earley chart over the automaton

A cell is the weight of reaching a node over a span. The spans that end at one position are
finished from the shortest to the longest, so each cell is complete before it is used. The
semiring decides whether a weight is a least cost, a summed cost or a count.

An `item(Target, Origin, Weight)` waits for a symbol, and will then reach the node Target over a
span from Origin. Bucket is always the next token's bit in the masks of the first and follow sets.
An item is made only if those sets allow the next token. See engine.pl for the automaton.
*/

:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys/2]).
:- use_module(semirings).
:- use_module(tables).
:- set_prolog_flag(optimise, true).

% Looking things up is most of the work, so it is compiled in line.
goal_expansion(Selection :< Dict, Goals) :-
    dict_pairs(Selection, _, Pairs),
    foldl(lookup(Dict), Pairs, true, Goals).
goal_expansion(at(Index, Table, Value), (Position is Index + 1, arg(Position, Table, Value))).
goal_expansion(has(Table, Index, Bucket), (at(Index, Table, Mask), getbit(Mask, Bucket) =:= 1)).

lookup(Dict, Key-Value, Goals, (Goals, get_dict(Key, Dict, Value))).

%!  chart(+Automaton, +Tokens, +Record, -Weights:list, -Reached:integer) is det.
%
%   Weights is a list of the one weight of Tokens, or is empty if they are not derived. Reached is
%   the number of tokens that could be consumed. Record is `none`, or a trie that gets the weight of
%   each `symbol(Symbol, To, From)` and `node(Node, From, To)`. With the arguments in that order,
%   the trie can list the starts of a symbol for a given end, and the ends of a node.
%
%   @throws too_slow where the inferences so far show that it would take too many.

chart(Automaton, [], _, Weights, 0) :- !,
    automaton{start: Start, empty: Empty} :< Automaton,
    at(Start, Empty, Weight),
    (   Weight == []
    ->  Weights = []
    ;   Weights = [Weight]
    ).
chart(Automaton, Tokens, Record, Weights, Reached) :-
    automaton{semiring: Semiring, start: Start, goal: Goal} :< Automaton,
    length(Tokens, Length),
    filled_table(Length, [], Sets),
    filled_table(Length, [], Pending),
    filled_table(Goal, -1, Stamps),
    statistics(inferences, Now),
    put_dict(_{sets: Sets, pending: Pending, stamps: Stamps, record: Record,
               started: Now, length: Length},
             Automaton, Parser),
    one(Semiring, One),
    positions(Tokens, 0, [Start-item(Goal, 0, One)], Parser, Weights, Reached).

%   Items wait at position From. Store them, and consume the next token.
positions([], Length, Items, _, Weights, Length) :-
    findall(Weight, memberchk(goal-Weight, Items), Weights).
positions([Token|Tokens], From, Items, Parser, Weights, Reached) :-
    _{tokens: TokenTable, semiring: Semiring, units: Units, sets: Sets, chains: Chains} :< Parser,
    check_pace(From, Parser),
    at(Token, TokenTable, [Bucket, Matches]),
    earley_set(Items, From, Bucket, Parser, Set),
    put(From, Sets, Set),
    row_pairs(Matches, Terminals),
    spread(Terminals, Units, Semiring, Parents),
    spread(Parents, Chains, Semiring, Nonterminals),
    (   Set = set(_, Predicted),
        (   member(Symbol-_, Terminals), awaited(Symbol, Set, Parser)
        ;   member(Symbol-_, Nonterminals), get_dict(Symbol, Predicted, _)
        )
    ->  To is From + 1,
        next_bucket(Tokens, TokenTable, Next),
        append(Terminals, Nonterminals, Symbols),
        finish_spans(span(From, To), Symbols, agenda([], []), Next, Parser, NextItems),
        positions(Tokens, To, NextItems, Parser, Weights, Reached)
    ;   Weights-Reached = []-From
    ).

check_pace(Position, Parser) :-
    _{started: Started, length: Length, patience: Patience, most_work: Most} :< Parser,
    statistics(inferences, Now),
    (   Now - Started > Patience,
        (Now - Started) * Length > Most * Position
    ->  throw(too_slow)
    ;   true
    ).

next_bucket([], _, 0).
next_bucket([Token|_], TokenTable, Bucket) :-
    at(Token, TokenTable, [Bucket, _]).

awaited(Terminal, set(Waiting, _), _) :-
    get_dict(Terminal, Waiting, _).
awaited(Terminal, set(_, Predicted), Parser) :-
    get_dict(starts, Parser, Starts),
    at(Terminal, Starts, Edges),
    member(edge(Owner, _, _), Edges),
    get_dict(Owner, Predicted, _).

%   An Earley set has the items, by the symbol that they wait for, and the predicted nonterminals.
earley_set(Items, Position, Bucket, Parser, set(Waiting, Predicted)) :-
    _{goal: Goal, corners: Corners, first: First, stamps: Stamps} :< Parser,
    keysort(Items, Sorted),
    group_pairs_by_key(Sorted, Groups),
    pairs_keys(Groups, Symbols),
    dict_pairs(Waiting, waiting, Groups),
    predict(Symbols, predicting(Position, Bucket, Goal, Corners, First, Stamps), Pairs, []),
    dict_pairs(Predicted, predicted, Pairs).

%   Follow left corners. A nonterminal is stamped with the last position where it was predicted.
predict([], _, Pairs, Pairs).
predict([Symbol|Symbols], Context, Pairs0, Pairs) :-
    Context = predicting(Position, Bucket, Goal, Corners, First, Stamps),
    (   Symbol < Goal,
        at(Symbol, Stamps, Stamp), Stamp =\= Position,
        has(First, Symbol, Bucket)
    ->  put(Symbol, Stamps, Position),
        Pairs0 = [Symbol-true|Pairs1],
        at(Symbol, Corners, Children),
        predict(Children, Context, Pairs1, Pairs2)
    ;   Pairs2 = Pairs0
    ),
    predict(Symbols, Context, Pairs2, Pairs).

%   Finish all spans that end at To, starting with From..To, which Symbols derive. Items are the new
%   items that wait at To. In agenda(Cells, Origins), Cells are the inner nodes reached over this
%   span. Origins are the starts of the longer spans that have pending cells, the latest first.
finish_spans(span(From, To), Symbols, Agenda, Bucket, Parser, Items) :-
    _{semiring: Semiring, goal: Goal, sets: Sets, pending: Pending, starts: Starts,
      follow: Follow, first: First, onward: Onward, chains: Chains, record: Record} :< Parser,
    at(From, Sets, Set),
    advance(Symbols, Set, Starts, advancing(Semiring, Bucket, Follow, Pending),
            Agenda, agenda(Cells, Origins)),
    totals(Cells, Semiring, Nodes),
    record(Record, From, To, Symbols, Nodes),
    fan_out(Nodes, fanning(Semiring, Bucket, First, From), Goal, Onward, Items, MoreItems),
    (   Origins = [Origin|Earlier]
    ->  at(Origin, Pending, Reached),
        put(Origin, Pending, []),
        totals(Reached, Semiring, Targets),
        split(Targets, Goal, Finished, Inner),
        spread(Finished, Chains, Semiring, Constituents),
        finish_spans(span(Origin, To), Constituents, agenda(Inner, Earlier), Bucket, Parser,
                     MoreItems)
    ;   MoreItems = []
    ).

record(none, _, _, _, _) :- !.
record(Trie, From, To, Symbols, Nodes) :-
    forall(member(Symbol-Weight, Symbols), trie_insert(Trie, symbol(Symbol, To, From), Weight)),
    forall(member(Node-Weight, Nodes), trie_insert(Trie, node(Node, From, To), Weight)).

%   Each symbol advances the items that wait for it, and starts the predicted rules that it begins.
advance([], _, _, _, Agenda, Agenda).
advance([Symbol-Weight|Symbols], Set, Starts, Context, agenda(Cells0, Origins0), Agenda) :-
    Set = set(Waiting, Predicted),
    (   get_dict(Symbol, Waiting, Items)
    ->  advance_items(Items, Weight, Context, Origins0, Origins)
    ;   Origins = Origins0
    ),
    at(Symbol, Starts, Edges),
    start_rules(Edges, Weight, Context, Predicted, Cells0, Cells),
    advance(Symbols, Set, Starts, Context, agenda(Cells, Origins), Agenda).

advance_items([], _, _, Origins, Origins).
advance_items([item(Target, Origin, Left)|Items], Right, Context, Origins0, Origins) :-
    Context = advancing(Semiring, Bucket, Follow, Pending),
    (   has(Follow, Target, Bucket)
    ->  times(Semiring, Left, Right, Weight),
        at(Origin, Pending, Cells),
        put(Origin, Pending, [Target-Weight|Cells]),
        (   Cells == []
        ->  descending_insert(Origins0, Origin, Origins1)
        ;   Origins1 = Origins0
        )
    ;   Origins1 = Origins0
    ),
    advance_items(Items, Right, Context, Origins1, Origins).

start_rules([], _, _, _, Cells, Cells).
start_rules([edge(Owner, Target, Left)|Edges], Right, Context, Predicted, Cells0, Cells) :-
    Context = advancing(Semiring, Bucket, Follow, _),
    (   get_dict(Owner, Predicted, _),
        has(Follow, Target, Bucket)
    ->  times(Semiring, Left, Right, Weight),
        Cells1 = [Target-Weight|Cells0]
    ;   Cells1 = Cells0
    ),
    start_rules(Edges, Right, Context, Predicted, Cells1, Cells).

%   Each node's edges become items, where the next token can start their symbol.
fan_out([], _, _, _, Items, Items).
fan_out([Node-Weight|Nodes], Context, Goal, Onward, Items0, Items) :-
    (   Node =:= Goal
    ->  Items0 = [goal-Weight|Items1]
    ;   at(Node, Onward, Edges),
        edge_items(Edges, Weight, Context, Items0, Items1)
    ),
    fan_out(Nodes, Context, Goal, Onward, Items1, Items).

edge_items([], _, _, Items, Items).
edge_items([edge(Symbol, Target, Right)|Edges], Left, Context, Items0, Items) :-
    Context = fanning(Semiring, Bucket, First, Origin),
    (   has(First, Symbol, Bucket)
    ->  times(Semiring, Left, Right, Weight),
        Items0 = [Symbol-item(Target, Origin, Weight)|Items1]
    ;   Items1 = Items0
    ),
    edge_items(Edges, Left, Context, Items1, Items).

%   Split a sorted vector into the finished nonterminals, whose keys are below Limit, and the rest.
split([Key-Weight|Pairs], Limit, [Key-Weight|Below], Rest) :-
    Key < Limit, !,
    split(Pairs, Limit, Below, Rest).
split(Rest, _, [], Rest).

descending_insert([Head|Tail], Number, [Head|Rest]) :-
    Head > Number, !,
    descending_insert(Tail, Number, Rest).
descending_insert(Numbers, Number, [Number|Numbers]).
