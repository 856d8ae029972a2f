:- module(shortest, [shortest/5]).

/** <module> List many sentences of a large grammar, shortest first

A grammar is a list that has for each symbol its alternatives. An alternative is a list of
symbols, or a token. So a word is a symbol with one token, and a class has several.
*/

:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(heaps), [add_to_heap/4, empty_heap/1, get_from_heap/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(tables).
:- set_prolog_flag(optimise, true).

%!  shortest(+Grammar, +Start, +Most, +Longest, -Answer) is det.
%
%   Answer has the first Most distinct sentences, by length and then by token. It is "too_long"
%   if that needs a string of more than Longest tokens.
%
%   Concatenation keeps this order, so no symbol needs more than its own first Most strings, and
%   one heap can hand them all out in order (Knuth 1977).
%
%   Each symbol, and each suffix of a body, has a `stream(Strings, End, Last, Room, Waiters)`.
%   Strings are those found so far, as a list that is open at End, and Last is the latest. Room
%   more are wanted. Waiters are the pairs that cannot go on until the stream has another string.

shortest(Grammar, Start, Most, Longest, Answer) :-
    maplist(new_stream(Most), Grammar, Streams),
    list_table(Streams, Table),
    empty_heap(Empty),
    foldl(seed_symbol(Table, Most), Grammar, Empty-Streams, Heap-[]),
    at(Start, Table, Goal),
    (   settle(Heap, Goal, Longest)
    ->  Goal = stream(Strings, end([]), _, _, _),
        findall(Tokens, member(_-Tokens, Strings), Answer)
    ;   Answer = "too_long"
    ).

new_stream(Most, _, stream(Strings, end(Strings), none, Most, [])).

seed_symbol(Table, Most, Alternatives, Heap0-[Stream|Streams], Heap-Streams) :-
    foldl(seed(Table, Most, Stream), Alternatives, Heap0, Heap).

seed(_, _, Stream, Token, Heap0, Heap) :-
    integer(Token), !,
    add_to_heap(Heap0, 1-[Token], constant(Stream), Heap).
seed(_, _, Stream, [], Heap0, Heap) :- !,
    add_to_heap(Heap0, 0-[], constant(Stream), Heap).
seed(Table, Most, Stream, [Symbol|Symbols], Heap0, Heap) :-
    at(Symbol, Table, Left),
    new_stream(Most, _, Right),
    arg(1, Left, Lefts),
    arg(1, Right, Rights),
    offer(pair(Stream, Left, Lefts, Right, Rights), Heap0, Heap1),
    seed(Table, Most, Right, Symbols, Heap1, Heap).

%   A pair stands for the first of Lefts followed by the first of Rights. It enters the heap if both
%   are known, and otherwise waits on the stream that lacks one.
offer(Pair, Heap0, Heap) :-
    Pair = pair(_, Left, Lefts, Right, Rights),
    (   var(Lefts)
    ->  wait(Left, Pair),
        Heap = Heap0
    ;   var(Rights)
    ->  wait(Right, Pair),
        Heap = Heap0
    ;   Lefts-Rights = [LeftLength-Prefix|_]-[RightLength-Suffix|_],
        Length is LeftLength + RightLength,
        append(Prefix, Suffix, Tokens),
        add_to_heap(Heap0, Length-Tokens, Pair, Heap)
    ).

wait(Stream, Pair) :-
    arg(5, Stream, Waiters),
    setarg(5, Stream, [Pair|Waiters]).

%   Move strings from the heap to their streams until Goal is full. Fail if one is too long.
settle(Heap0, Goal, Longest) :-
    (   arg(4, Goal, Room), Room > 0,
        get_from_heap(Heap0, Length-Tokens, Source, Heap1)
    ->  arg(1, Source, Stream),
        (   arg(4, Stream, 0)
        ->  Offers = []
        ;   Length =< Longest,
            extend(Stream, Length-Tokens, Woken),
            successors(Source, Woken, Offers)
        ),
        foldl(offer, Offers, Heap1, Heap),
        settle(Heap, Goal, Longest)
    ;   true
    ).

extend(Stream, String, Woken) :-
    Stream = stream(_, end(End), Last, Room, Waiters),
    (   String == Last
    ->  Woken = []
    ;   End = [String|NewEnd],
        Less is Room - 1,
        Woken = Waiters,
        setarg(2, Stream, end(NewEnd)),
        setarg(3, Stream, String),
        setarg(4, Stream, Less),
        setarg(5, Stream, [])
    ).

%   A pair is followed by the one with the next right string. Only a pair with the first right
%   string also moves on to the next left one, so that no pair is offered twice.
successors(constant(_), Offers, Offers).
successors(pair(Stream, Left, Lefts, Right, Rights), Woken,
           [pair(Stream, Left, Lefts, Right, LaterRights)|Offers]) :-
    Lefts-Rights = [_|LaterLefts]-[_|LaterRights],
    (   arg(1, Right, All), same_term(All, Rights)
    ->  Offers = [pair(Stream, Left, LaterLefts, Right, Rights)|Woken]
    ;   Offers = Woken
    ).
