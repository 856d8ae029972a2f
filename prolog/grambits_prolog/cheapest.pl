:- module(cheapest, [cheapest_derivations/5]).

/** <module> List derivations from a chart of least costs, cheapest first

A derivation is read from the root down and from right to left. A goal is a symbol or a node over a
span, and a way is one step that derives it. The chart gives the regret of each way: how much more
it costs than the best way. Always taking the way without regret finishes a derivation. The other
ways of each goal wait in a heap, as a fork, and the cheapest fork starts the next derivation.

So each derivation takes polynomial time, however many there are. Cycles do no harm, because every
round of one has a cost.

Among ways of equal regret the earliest rule wins, then the shortest last symbol, and so on
leftwards.
*/

:- use_module(library(heaps), [add_to_heap/4, get_from_heap/4, singleton_heap/3]).
:- use_module(library(lists), [member/2]).
:- use_module(chart, [chart/5]).
:- use_module(tables).
:- set_prolog_flag(optimise, true).

%!  cheapest_derivations(+Automaton, +Tokens, +Most, +MostSteps, -Derivations) is det.
%
%   Each derivation is the list of its rules in leftmost order.
%
%   @throws too_long where one would apply more than MostSteps rules.

cheapest_derivations(Automaton, Tokens, Most, MostSteps, Derivations) :-
    setup_call_cleanup(
        trie_new(Chart),
        once(( chart(Automaton, Tokens, Chart, Weights, Length),
               (   Weights == []
               ->  Derivations = []
               ;   first_fork(Automaton, Length, MostSteps, Heap),
                   derivations(Most, Heap, Automaton-Chart, Derivations)
               )
             )),
        trie_destroy(Chart)).

first_fork(Automaton, Length, MostSteps, Heap) :-
    get_dict(start, Automaton, Start),
    (   Length =:= 0
    ->  Goal = empty(Start)
    ;   Goal = symbol(Start, 0, Length)
    ),
    singleton_heap(Heap, 0.0, fork([way(0.0, first, [Goal|Goals], Goals)], 0.0, [], [], MostSteps)).

derivations(Most, Heap0, Context, [Rules|Derivations]) :-
    Most > 0,
    get_from_heap(Heap0, _, Fork, Heap1), !,
    take(Fork, Context, Heap1, Heap, Rules),
    Fewer is Most - 1,
    derivations(Fewer, Heap, Context, Derivations).
derivations(_, _, _, []).

%   Take the first way of a fork, and leave the others in the heap.
take(fork([way(Regret, _, Goals, Later)|Ways], Base, Later, Rules0, Steps),
     Context, Heap0, Heap, Rules) :-
    (   Ways = [way(NextRegret, _, _, _)|_]
    ->  Priority is Base + NextRegret,
        add_to_heap(Heap0, Priority, fork(Ways, Base, Later, Rules0, Steps), Heap1)
    ;   Heap1 = Heap0
    ),
    Total is Base + Regret,
    finish(Goals, Total, Rules0, Steps, Context, Heap1, Heap, Rules).

finish([], _, Rules, _, _, Heap, Heap, Rules).
finish([Goal|Goals], Regret, Rules0, Steps, Context, Heap0, Heap, Rules) :-
    (   Goal = rule(Rule)
    ->  (   Steps > 0
        ->  Fewer is Steps - 1
        ;   throw(too_long)
        ),
        finish(Goals, Regret, [Rule|Rules0], Fewer, Context, Heap0, Heap, Rules)
    ;   findall(Way, way(Goal, Context, Way), Unsorted),
        msort(Unsorted, Ways),
        take(fork(Ways, Regret, Goals, Rules0, Steps), Context, Heap0, Heap, Rules)
    ).

%   Each way(Regret, Order, Goals, Tail) to derive a goal. Its subgoals are the difference list
%   Goals-Tail, rightmost first. Order decides among ways of equal regret.
way(empty(Symbol), Automaton-_, way(Regret, Rule, Goals, Tail)) :-
    _{empty: Empty, empty_rules: Rules} :< Automaton,
    at(Symbol, Rules, Own),
    member([Rule, Body, Cost], Own),
    empty_cost(Body, Empty, Cost, Total),
    at(Symbol, Empty, Best),
    Regret is Total - Best,
    empty_goals(Body, [rule(Rule)|Tail], Goals).
way(symbol(Symbol, From, To), Automaton-Chart, Way) :-
    trie_lookup(Chart, symbol(Symbol, To, From), Best),
    get_dict(goal, Automaton, Nonterminals),
    (   Symbol < Nonterminals
    ->  edge_way(Symbol, From, To, Best, Automaton-Chart, Way)
    ;   Way = way(0.0, token, Tail, Tail)
    ).
way(node(Node, From, To), Automaton-Chart, Way) :-
    trie_lookup(Chart, node(Node, From, To), Best),
    edge_way(Node, From, To, Best, Automaton-Chart, Way).

edge_way(Target, From, To, Best, Automaton-Chart,
         way(Regret, order(Rule, Position, Width, Source), Goals, Tail)) :-
    _{incoming: Incoming, goal: Nonterminals} :< Automaton,
    at(Target, Incoming, Edges),
    member([Source, Symbol, _, Rule, Position, Before, After, Cost, TailCall], Edges),
    (   Target < Nonterminals
    ->  Last = [rule(Rule)|Tail]
    ;   Last = Tail
    ),
    (   Source < Nonterminals
    ->  trie_lookup(Chart, symbol(Symbol, To, From), Right),
        Split-Left-Prefix = From-0.0-Last
    ;   split(TailCall, Chart, node(Source, From, Split), symbol(Symbol, To, Split), Left, Right),
        Prefix = [node(Source, From, Split)|Last]
    ),
    Regret is Left + Cost + Right - Best,
    Width is To - Split,
    empty_goals(Before, Prefix, Leftwards),
    empty_goals(After, [symbol(Symbol, Split, To)|Leftwards], Goals).

%   Find where a node ends and the next symbol begins. In a right recursion very many spans of the
%   symbol end at one position, so for a tail call it is quicker to list the node's ends.
split(0, Chart, Node, Symbol, Left, Right) :-
    trie_gen(Chart, Symbol, Right),
    trie_lookup(Chart, Node, Left).
split(1, Chart, Node, Symbol, Left, Right) :-
    trie_gen(Chart, Node, Left),
    trie_lookup(Chart, Symbol, Right).

empty_goals([], Goals, Goals).
empty_goals([Symbol|Symbols], Leftwards, Goals) :-
    empty_goals(Symbols, [empty(Symbol)|Leftwards], Goals).

empty_cost([], _, Cost, Cost).
empty_cost([Symbol|Symbols], Empty, Cost0, Cost) :-
    at(Symbol, Empty, Own),
    Cost1 is Cost0 + Own,
    empty_cost(Symbols, Empty, Cost1, Cost).
