"""DCGs with arguments against SWI-Prolog's phrase/2, and feature grammars against NLTK."""

from random import Random

import pytest
from nltk.grammar import FeatureGrammar
from nltk.parse import FeatureChartParser

from grambits import GrambitsError, complexity, derive, from_nltk, parse_grammar, score, shortest
from tests.oracle import all_strings
from tests.prolog.test_export import swipl

AGREEMENT = """
s --> np(N), vp(N).
np(N) --> det(N), n(N).
vp(N) --> v(N).
det(_) --> [the].
n(sg) --> [dog].   n(pl) --> [dogs].
v(sg) --> [barks]. v(pl) --> [bark].
"""
BY_HAND = """
S -> NPsg VPsg | NPpl VPpl
NPsg -> Det Nsg\nNPpl -> Det Npl\nVPsg -> Vsg\nVPpl -> Vpl
Det -> 'the'\nNsg -> 'dog'\nNpl -> 'dogs'\nVsg -> 'barks'\nVpl -> 'bark'
"""


def language(text, n=20, **options):
    return [" ".join(words) for words in shortest(parse_grammar(text, **options), n)]


def test_agreement_scores_as_its_expansion_by_hand():
    corpus = ["the dog barks", "the dogs bark", "the dogs barks"]
    ours, theirs = (score(parse_grammar(text), corpus) for text in (AGREEMENT, BY_HAND))
    assert (ours.covered, ours.total_bits) == (2, theirs.total_bits)
    assert language(AGREEMENT, start="np") == ["the dog", "the dogs"]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("s(s(A, B)) --> n(A), n(B).\nn(n(dogs)) --> [dogs].", "s -> n n\nn -> 'dogs'"),
        ("e(A + B) --> e(A), [+], e(B).\ne(n) --> [n].", "e -> e '+' e | 'n'"),
        (
            "e(T) --> [n], r(n, T).\nr(L, T) --> [+], r(L + n, T).\nr(T, T) --> [].",
            "e -> 'n' r\nr -> '+' r |",
        ),
        ("e(V) --> [n], e(W), {V is W + 1}.\ne(V) --> {V = 0}.", "e -> 'n' e |"),
        ("l(L) --> l(A), [b], {append(A, [b], L)}.\nl([]) --> [].", "l -> l 'b' |"),
        ("l([W|Ws]) --> [W], l(Ws).\nl([]) --> [].", "l -> %any l |"),
        ("n(n(W)) --> [W], {noun(W)}.\nnoun(dogs).\nnoun(cats).", "n -> 'dogs' | 'cats'"),
        ("s --> [W], {member(W, [a, b, c]), W \\= b}.", "s -> 'a' | 'c'"),
        ("s --> [W], {memberchk(W, [a, b])}, ([c] ; []).", "s -> 'a' ('c' |) | 'b' ('c' |)"),
        ("s --> w(a), w(_).\nw(W) --> [W].", "s -> 'a' %any"),
        ("s --> [W], {v(W)}.\nv(W) :- lex(W, v).\nlex(go, v).\nlex(it, n).", "s -> 'go'"),
        ("d --> [D], {digit(D)}.\ndigit(0'0).\ndigit(0'1).", "d -> '0' | '1'"),
    ],
)
def test_trees_are_dropped_and_facts_are_a_lexicon(text, plain):
    ours, theirs = parse_grammar(text), parse_grammar(plain)
    assert [rule[:2] for rule in ours.rules] == [rule[:2] for rule in theirs.rules]
    assert not ours.warnings


def test_finite_terms_and_gaps():
    gaps = """
    s --> [who], clause([np], []).
    clause(G0, G) --> np(G0, G1), [saw], np(G1, G).
    np(G, G) --> [kim].
    np([np], []) --> [].
    """
    assert language(gaps) == ["who saw kim", "who kim saw"]


def test_a_rule_that_never_applies_is_named():
    [warning] = parse_grammar("s --> [a].\ns --> n(du).\nn(sg) --> [b].").warnings
    assert (warning.kind, warning.place.line) == ("unproductive", 2)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("s --> a(N), a(N).\na(0) --> [].\na(s(N)) --> [a], a(N).", 3, "not finite"),
        ("s --> t(T), t(T).\nt(x) --> [x].\nt(f(A, B, C)) --> t(A), t(B), t(C).", 3, "not finite"),
        ("s --> a(3).\na(N) --> [a], a(M), {N is M + 1}.\na(0) --> [].", 2, "value of `is`"),
        ("s --> l(L), {length(L, 2)}.\nl([a]) --> [a].", 1, "value of `length`"),
        ("s --> [X], {atom(X)}.", 1, "atom/1 is not among"),
        ("s --> {shell(ls)}.", 1, "nothing is run"),
        ("s --> {memberchk(X, [a, b])}, [X].", 1, "not known yet"),
        ("s --> w(X), w(X).\nw(W) --> [W].", 1, "used twice"),
        ("s --> [X], {X \\= a}.", 1, "not known yet"),
        ("s --> n(X, X), n(X, X).\nn(A, f(A)) --> [a].", 1, "contain itself"),
        ("s --> n(a).\nn(b) --> [b].", 1, "no rule of the start symbol"),
        ("s --> n(a).\nn(X) --> [X], !.", 2, "cut"),
        ("S -> A[F=?x]\nA[F=[G=?x]] -> 'a' A[F=?x]\nA[F=o] -> 'b'\nS -> A[F=o]", 2, "not finite"),
        ("S -> A[F=(1)[G=a], H->(1)]", 1, "points to another"),
        ("S -> 'a'\nA[F=a, F=b] -> 'a'", 2, "given twice"),
        ("S -> A[F=a\n", 1, "end of the line"),
    ],
)
def test_what_is_not_finite_or_needs_running_is_refused(text, line, cause):
    with pytest.raises(GrambitsError, match=cause) as refusal:
        parse_grammar(text)
    assert refusal.value.place.line == line


def test_too_many_instances_are_refused(monkeypatch):
    monkeypatch.setattr("grambits.limits.FEATURE_STEPS", 1000)
    with pytest.raises(GrambitsError, match="more than 1,000 steps"):
        parse_grammar("s --> " + "n(_), " * 12 + "n(a).\nn(a) --> [a].\nn(b) --> [b].")


@pytest.mark.parametrize(
    ("first", "next_rule"),
    [
        ("t0(a) --> [a].", "t{}(f(X, X)) --> t{}(X)."),
        ("t0(X) --> [X].", "t{0}(X) --> t{1}(X), t{1}(X)."),
    ],
)
def test_a_value_that_doubles_is_refused(monkeypatch, first, next_rule):
    monkeypatch.setattr("grambits.limits.FEATURE_STEPS", 1000)
    rules = [first, *(next_rule.format(level + 1, level) for level in range(40))]
    with pytest.raises(GrambitsError, match="more than 1,000 steps"):
        parse_grammar("s --> t40(X), t40(X).\n" + "\n".join(rules))


def test_too_many_alternatives_are_refused_before_they_are_made():
    with pytest.raises(GrambitsError, match="expand to more than 1,000,000 goals"):
        parse_grammar("s --> " + "(n(X) ; [a], n(X)), " * 19 + "[].\nn(a) --> [a].")


def random_rules(random):
    """Rules (head, body) over goals (name, two values). Recursion comes only after a word."""

    def goal(name):
        return name, random.choices(["x", "y", "X", "X", "Y", "Z"], k=2)

    rules = []
    for number, name in enumerate("pqr"):
        for _ in range(random.randint(2, 3)):
            body = []
            for _ in range(random.randint(1, 3)):
                allowed = "pqr" if any(p in ("a", "b") for p in body) else "pqr"[number + 1 :]
                is_goal = allowed and random.random() < 0.45
                body.append(goal(random.choice(allowed)) if is_goal else random.choice("ab"))
            rules.append((goal(name), body))
    return rules


def as_dcg(rules):
    """Each goal also builds a tree, and every other word is looked up in facts."""
    lines = []
    for (name, values), body in rules:
        goals = []
        for n, part in enumerate(body):
            if isinstance(part, tuple):
                goals.append(f"{part[0]}({', '.join(part[1])}, T{n})")
            else:
                goals.append(f"[T{n}], {{is_{part}(T{n})}}" if n % 2 else f"[{part}]")
        tree = ", ".join(f"T{n}" for n in range(len(body)))
        lines.append(f"{name}({', '.join(values)}, t({tree})) --> {', '.join(goals)}.")
    return "\n".join([*lines, "is_a(a).", "is_b(b).", ""])


def as_fcfg(rules):
    def category(name, values):
        first, second = (f"?{value}" if value.isupper() else value for value in values)
        return f"{name}[F={first}]" if second == "?Z" else f"{name}[F={first}, G=[H={second}]]"

    def part(item):
        return category(*item) if isinstance(item, tuple) else f"'{item}'"

    lines = [f"{category(*head)} -> {' '.join(map(part, body))}" for head, body in rules]
    return "\n".join(["% start p", *lines])


def counts(text, sentences):
    """The counts, and whether no two rules became one."""
    try:
        grammar = parse_grammar(text)
        found = [sentence.count for sentence in derive(grammar, sentences, 0)]
    except GrambitsError as error:
        assert "start symbol" in error.cause
        return [0] * len(sentences), False
    return found, all(warning.kind != "duplicate" for warning in grammar.warnings)


def test_derivations_are_prologs_proofs(write, size=40):
    sentences, texts = all_strings("ab", 5), [as_dcg(random_rules(Random(n))) for n in range(size)]
    paths = [write(f"g{n}.pl", ":- style_check(-singleton).\n" + t) for n, t in enumerate(texts)]
    lists = ",".join(f"[{','.join(words)}]" for words in sentences)
    goal = f"""forall(member(F, {[*map(str, paths)]}), (load_files(F:F, []),
        forall(member(W, [{lists}]),
               (aggregate_all(count, phrase(F:p(_, _, _), W), N), write(N), write(' '))), nl))"""
    exact = 0
    for text, line in zip(texts, swipl("-g", goal).splitlines(), strict=True):
        proofs, (ours, is_exact) = [*map(int, line.split())], counts(text, sentences)
        assert [*map(bool, ours)] == [*map(bool, proofs)], text
        if is_exact:
            assert ours == proofs, text
            exact += sum(map(bool, proofs))
    assert exact > size


def test_the_language_is_nltks(size=12):
    sentences, covered = all_strings("ab", 4)[1:], 0
    for seed in range(size):
        text = as_fcfg(random_rules(Random(seed)))
        parser = FeatureChartParser(FeatureGrammar.fromstring(text))
        known = {word for word in "ab" if f"'{word}'" in text}
        theirs = [known.issuperset(words) and any(parser.parse(words)) for words in sentences]
        assert [*map(bool, counts(text, sentences)[0])] == theirs, text
        covered += sum(theirs)
    assert covered > size


QUESTIONS = """
% start S
S[SEM=<?v(?n)>] -> NP[NUM=?a, SEM=?n] VP[NUM=?a, SEM=?v]   # agreement
S -> 'who' S/NP
S/?x -> NP[NUM=?a] VP[NUM=?a]/?x
VP[NUM=?a, SEM=(?v + x)] -> V[NUM=?a, -TRANS, SEM=?v]
VP[NUM=?a]/?x -> V[NUM=?a, +TRANS] NP/?x
NP/NP ->
NP[NUM='sg', SEM=<kim>] -> "Kim"
V[NUM=sg, -TRANS, SEM=<\\x.(run(x) -> ok)>] -> 'runs'
V[NUM=pl, -TRANS] -> 'run'
V[+TRANS] -> \\
    'saw'
"""


def test_slashes_signs_and_meanings():
    grammar = parse_grammar(QUESTIONS)
    assert language(QUESTIONS) == ["Kim runs", "who Kim saw"]
    assert {"NP/NP", "V[NUM=sg,-TRANS]"} <= set(grammar.names)
    theirs = from_nltk(FeatureGrammar.fromstring(QUESTIONS.replace("# agreement", "")))
    assert score(theirs, ["Kim runs"]).total_bits == score(grammar, ["Kim runs"]).total_bits


@pytest.mark.parametrize(
    "directive",
    [
        "reexport(library(clpfd))",
        "reexport(library(clpfd), [op(_, _, _)])",
        "use_module([library(lists), library(clpfd)])",
        "ensure_loaded(library(clpfd))",
    ],
)
def test_operators_come_from_a_library_however_it_is_loaded(write, directive):
    path = write("p.pl", f":- {directive}.\ndigit(X) :- X in 0..9.\n")
    assert complexity(path).clauses == 1
