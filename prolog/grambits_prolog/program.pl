:- module(program, [cheapest/3, replay/4]).

/** <module> The questions that Python asks about the clauses of a grammar

Text is the clauses as they are measured, and their settings. It is read, and never loaded.
*/

:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [min_member/2]).
:- use_module(grambits_dcg).

%!  cheapest(+Text, +Sentences, -Answers) is semidet.
%
%   An answer is `[Bits, Keys]`, the least of all derivations of a sentence.

cheapest(Text, Sentences, Answers) :-
    use_text(Text, Terms),
    memberchk(grambits(lexicon(Lexicon)), Terms),
    maplist(least(Lexicon), Sentences, Answers).

least(Lexicon, Strings, Least) :-
    maplist(atom_string, Words, Strings),
    findall([Bits, Keys], derivation(Words, Lexicon, _, Keys, Bits), All),
    min_member(Least, All).

%!  replay(+Text, +Keys, +MostSteps, -Answer) is det.
%
%   Answer is `[sentences, Sentences]`, or `[Problem, Name, Choices, KeysLeft]`. The name of a
%   class is empty.

replay(Text, Keys, MostSteps, Answer) :-
    use_text(Text, _),
    catch(( generated(Keys, MostSteps, Sentences), Answer = [sentences, Sentences] ),
          key_error(Problem, Symbol, Left),
          ( length(Left, Count),
            ( atom(Symbol) -> Name = Symbol ; Name = '' ),
            ( grambits_dcg:choices(Symbol, Choices) -> true ; Choices = 0 ),
            Answer = [Problem, Name, Choices, Count]
          )).

use_text(Text, Terms) :-
    setup_call_cleanup(open_string(Text, In), read_terms(In, Terms), close(In)),
    use_grammar(Terms, in_run).

read_terms(In, Terms) :-
    read_term(In, Term, []),
    (   Term == end_of_file
    ->  Terms = []
    ;   Terms = [Term|Later],
        read_terms(In, Later)
    ).

%   A narrowed class has the first and last word of each run of its members in the sorted lexicon.
in_run(one_of([Low, High|Bounds]), Word) :-
    (   Word @=< High
    ->  Low @=< Word
    ;   in_run(one_of(Bounds), Word)
    ).
