:- module(program, [cheapest/3, replay/4]).

/** <module> The questions that Python asks about the clauses of a grammar

Text holds the clauses as they are measured, and their settings. It is read as data, and never
loaded as a program. The derivations come from the same helpers that an exported grammar contains.
*/

:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [min_member/2]).
:- set_prolog_flag(optimise, true).

:- dynamic grambits/1, '--->'/2.
:- include(helpers/adjoining).
:- include(helpers/deriving).

%!  cheapest(+Text, +Sentences, -Answers) is semidet.
%
%   Answers has `[Bits, Keys]` for the cheapest derivation of each sentence.

cheapest(Text, Sentences, Answers) :-
    use_text(Text),
    grambits(lexicon(Lexicon)),
    maplist(least(Lexicon), Sentences, Answers).

least(Lexicon, Strings, Least) :-
    maplist(atom_string, Words, Strings),
    findall([Bits, Keys], derivation(Words, Lexicon, _, Keys, Bits), All),
    min_member(Least, All).

%!  replay(+Text, +Keys, +MostSteps, -Answer) is det.
%
%   Derive sentences by following Keys, which are the numbers of the chosen alternatives. Answer is
%   `[sentences, Sentences]`. If the keys do not fit, it is `[Problem, Name, Choices, KeysLeft]`,
%   where Name is the nonterminal at which they failed, or is empty for a class.

replay(Text, Keys, MostSteps, Answer) :-
    use_text(Text),
    catch(( generated(Keys, MostSteps, Sentences), Answer = [sentences, Sentences] ),
          key_error(Problem, Symbol, Left),
          ( length(Left, Count),
            ( atom(Symbol) -> Name = Symbol ; Name = '' ),
            trie_new(Known),
            gb_choices(Symbol, Known, Choices),
            Answer = [Problem, Name, Choices, Count]
          )).

use_text(Text) :-
    retractall(grambits(_)),
    retractall('--->'(_, _)),
    setup_call_cleanup(open_string(Text, In), add_terms(In), close(In)).

add_terms(In) :-
    read_term(In, Term, []),
    (   Term == end_of_file
    ->  true
    ;   ( Term = (Name --> Goals) -> assertz('--->'(Name, Goals)) ; assertz(Term) ),
        add_terms(In)
    ).

%   A narrowed class has the first and last word of each run of its members in the sorted lexicon.
one_of([Low, High|Bounds], [Word], []) :-
    (   Word @=< High
    ->  Low @=< Word
    ;   one_of(Bounds, [Word], [])
    ).
