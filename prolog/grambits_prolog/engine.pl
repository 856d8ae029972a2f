:- module(engine, [load/9, total/3, cheapest/5]).

/** <module> The parsing questions that Python asks

The automaton is described in engines/trie.py. Symbols, nodes and tokens are integers.
The first nodes are the nonterminals, where their rules start and end. The next is the goal, which
a whole sentence reaches. The others are inner nodes, one for each prefix of a rule.
*/

:- use_module(library(lists), [member/2]).
:- use_module(tables).
:- use_module(chart, [chart/5]).
:- autoload(cheapest, [cheapest_derivations/5]).
:- set_prolog_flag(optimise, true).

%!  load(+Header, +Edges, +Chains, +Tokens, +First, +Follow, +Empty, +EmptyRules, -Done) is det.
%
%   Keep an automaton for the questions that follow, in place of the one before. An edge is
%   `[Source, Symbol, Target, Rule, Position, EmptyBefore, EmptyAfter, Weight, IsTailCall]`.
%   A token is `[Bucket, Matches]`: its bit in the masks of First and Follow, and the terminals
%   that match it. Chains has the total weight of the unit rules between nonterminals, and Empty
%   the weight with which each nonterminal derives the empty string.
%
%   Header is `[Semiring, Start, Patience, MostWork]`. After Patience inferences on a sentence, the
%   chart gives up if the whole sentence seems to need more than MostWork.

load([Name, Start, Patience, MostWork], Edges, Chains, Tokens, First, Follow, Empty, EmptyRules,
     []) :-
    atom_string(Semiring, Name),
    length(Empty, Goal),
    length(First, Symbols),
    length(Follow, Nodes),
    edge_roles(Edges, Goal, StartPairs, OnwardPairs, UnitPairs, CornerPairs),
    grouped_table(Symbols, StartPairs, Starts),
    grouped_table(Nodes, OnwardPairs, Onward),
    grouped_table(Symbols, UnitPairs, Units),
    sort(CornerPairs, DistinctCorners),
    grouped_table(Goal, DistinctCorners, Corners),
    list_table(Chains, ChainTable),
    list_table(Tokens, TokenTable),
    list_table(First, FirstTable),
    list_table(Follow, FollowTable),
    list_table(Empty, EmptyTable),
    findall(Head-Rule, member([Head|Rule], EmptyRules), EmptyPairs),
    grouped_table(Goal, EmptyPairs, EmptyRuleTable),
    nb_setval(automaton,
              automaton{semiring: Semiring, start: Start, goal: Goal, nodes: Nodes,
                        starts: Starts, onward: Onward, units: Units, corners: Corners,
                        chains: ChainTable, tokens: TokenTable, first: FirstTable,
                        follow: FollowTable, empty: EmptyTable,
                        patience: Patience, most_work: MostWork,
                        edges: Edges, empty_rules: EmptyRuleTable}).

%   Sort the edges into those that start a longer rule, those that go on from an inner node, and
%   those that are a whole rule. Corners pairs each nonterminal with its left corners.
edge_roles([], _, [], [], [], []).
edge_roles([[Source, Symbol, Target, _, _, _, _, Weight, _]|Edges], Goal,
           Starts0, Onward0, Units0, Corners0) :-
    (   Source > Goal
    ->  Starts0-Onward0-Units0 = Starts-[Source-edge(Symbol, Target, Weight)|Onward]-Units
    ;   Target > Goal
    ->  Starts0-Onward0-Units0 = [Symbol-edge(Source, Target, Weight)|Starts]-Onward-Units
    ;   Starts0-Onward0-Units0 = Starts-Onward-[Symbol-[Target, Weight]|Units]
    ),
    (   Source < Goal, Symbol < Goal
    ->  Corners0 = [Source-Symbol|Corners]
    ;   Corners0 = Corners
    ),
    edge_roles(Edges, Goal, Starts, Onward, Units, Corners).

%!  total(+Sentences, +Inferences, -Answers) is det.
%
%   An answer is `[Totals, Reached]`. Totals has the sentence's weight, or is empty where it is
%   not derived. A count is in hexadecimal, since Python refuses long decimals.

total(Sentences, Inferences, Answers) :-
    nb_getval(automaton, Automaton),
    answers(sentence_total(Automaton), Sentences, Inferences, Answers).

sentence_total(Automaton, Tokens, [Totals, Reached]) :-
    chart(Automaton, Tokens, none, Weights, Reached),
    (   get_dict(semiring, Automaton, count), Weights = [Count]
    ->  format(string(Hexadecimal), "~16r", [Count]),
        Totals = [Hexadecimal]
    ;   Totals = Weights
    ).

%!  cheapest(+Most, +MostSteps, +Sentences, +Inferences, -Answers) is det.
%
%   An answer is a list of up to Most derivations, or "too_long".

cheapest(Most, MostSteps, Sentences, Inferences, Answers) :-
    nb_getval(automaton, Automaton),
    get_dict(edges, Automaton, Edges),
    get_dict(nodes, Automaton, Nodes),
    target_pairs(Edges, Pairs),
    grouped_table(Nodes, Pairs, Incoming),
    put_dict(incoming, Automaton, Incoming, Indexed),
    answers(sentence_cheapest(Indexed, Most, MostSteps), Sentences, Inferences, Answers).

target_pairs([], []).
target_pairs([Edge|Edges], [Target-Edge|Pairs]) :-
    Edge = [_, _, Target|_],
    target_pairs(Edges, Pairs).

sentence_cheapest(Automaton, Most, MostSteps, Tokens, Answer) :-
    catch(cheapest_derivations(Automaton, Tokens, Most, MostSteps, Answer),
          too_long, Answer = "too_long").

%   Answers is empty if the sentences take more than Inferences together. A negative limit is none.
answers(Question, Sentences, Inferences, Answers) :-
    Goal = findall(Answer,
                   ( member(Tokens, Sentences),
                     once(catch(call(Question, Tokens, Answer), too_slow, Answer = "too_slow"))
                   ),
                   Answers),
    (   Inferences < 0
    ->  call(Goal)
    ;   call_with_inference_limit(Goal, Inferences, Result),
        Result \== inference_limit_exceeded
    ->  true
    ;   Answers = []
    ).
