:- use_module(library(plunit)).
:- use_module('../grambits_prolog/program').
:- forall(member(Name, [derivation/3, derivation/5, sentence/1, generated/3]),
          ( program:export(Name), import(program:Name) )).

grammar(Terms) :-
    All = [grambits(start(s)), grambits(lexicon([a, b, c]))|Terms],
    with_output_to(string(Text), forall(member(Term, All), format("~k.~n", [Term]))),
    program:use_text(Text).

:- begin_tests(deriving).

test(left_recursion, all(T-K-B == [s(s(a), s(s(a), s(a)))-[0, 1, 0, 1, 1]-5.0,
                                   s(s(s(a), s(a)), s(a))-[0, 0, 1, 1, 1]-5.0])) :-
    grammar([(s --> s, s), (s --> [a])]),
    derivation([a, a, a], [], T, K, B).

test(no_cycle_is_gone_round, all(T == [s(e([]), a)])) :-
    grammar([(s --> s, e), (s --> e, [a]), (e --> e, e), (e --> [])]),
    derivation([a], T, _).

test(weights_and_fragments, all(T-B == [s(np(a), e([]))-2.0])) :-
    grammar([(s --> inner(np, [a]), inner(e, [])), (s --> [a]), (s --> [b]),
             grambits(weights(s, [1, 0, 3]))]),
    derivation([a], T, B).

test(a_class_chooses_in_the_lexicon, all(K-B == [[1]-1.0])) :-
    grammar([(s --> one_of([b, c]))]),
    derivation([b], [c, a, b], _, K, B).

test(shortest_first_and_each_once, all(W == [[], [a], [b], [a, a], [a, b]])) :-
    grammar([(s --> s, s), (s --> one_of([a, b])), (s --> [a]), (s --> [])]),
    limit(5, sentence(W)).

test(a_finite_language_ends, all(W == [[b], [a, a, a]])) :-
    grammar([(s --> s), (s --> [a, a, a]), (s --> [b], e), (s --> u), (u --> u, [a]),
             (e --> e, e), (e --> [])]),
    sentence(W).

test(an_empty_language_ends, fail) :-
    grammar([(s --> s, [a])]),
    sentence(_).

test(gaps_are_filled, all(X == [b])) :-
    grammar([(s --> [a, c, b]), (s --> [b, c, b])]),
    sentence([X, c, X]).

test(keys_make_sentences, all(S == [[[c, a], []]])) :-
    grammar([(s --> [_], s), (s --> [])]),
    generated([0, 2, 0, 0, 1, 1], 100, S).

test(keys_end_too_soon, throws(key_error(no_key, s, []))) :-
    grammar([(s --> [_], s), (s --> [])]),
    generated([0, 1], 100, _).

test(a_free_stop_needs_no_key, all(S-K == [[[b, a]]-[1, 0]])) :-
    grammar([(s --> [_], s), grambits(free_stop)]),
    generated([1, 0], 100, S),
    derivation([b, a], [a, b, c], _, K, _).

test(adjunction, all(W-T-K == [[]-s([])-[0], [a, b, c]-s(a, s(b, s([]), c))-[1, 0]])) :-
    grammar([(s --> site), (site --> foot), (foot --> []), grambits(foot(foot)),
             grambits(site(site)),
             (site --> inner(s, ([a], inner(s, (site, [b], foot, [c])))))]),
    limit(2, sentence(W)),
    derivation(W, [], T, K, _),
    generated(K, 100, [W]).

test(only_plain_rules, error(domain_error(plain_rule, _))) :-
    grammar([(s --> [a], !)]),
    sentence(_).

:- end_tests(deriving).
