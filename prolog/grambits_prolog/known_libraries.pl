% Rules for what library(dcg/basics) and library(dcg/high_order) accept, for the reader of DCGs.
% This file is read like a user's grammar, and never loaded. A name with a space in it is private.
% Alternatives stand in the libraries' order, since a cut after them keeps the first.
% 'value of'(Name, X) says that Name computes X, so that no rule may depend on its value.

white --> [C], {code_type(C, white)}.
whites --> white, !, whites.
whites --> [].

blank --> [C], {code_type(C, space)}.
blanks --> blank, !, blanks.
blanks --> [].

nonblank(C) --> [C], {code_type(C, graph)}.
nonblanks([C|Cs]) --> nonblank(C), !, nonblanks(Cs).
nonblanks([]) --> [].

eos --> \+ [_].
eol --> "\n" ; "\r\n" ; eos.
blanks_to_nl --> ( "\n" -> [] ; blank -> blanks_to_nl ; eos ).
remainder(Cs) --> string(Cs), eos.

string([]) --> [].
string([C|Cs]) --> [C], string(Cs).

string_without(Ends, [C|Cs]) --> [C], {\+ memberchk(C, Ends)}, !, string_without(Ends, Cs).
string_without(_, []) --> [].

alpha_to_lower(Lower) --> [C], {code_type(C, alpha), 'value of'(alpha_to_lower, Lower)}.

digit(C) --> [C], {code_type(C, digit)}.
digits([C|Cs]) --> digit(C), !, digits(Cs).
digits([]) --> [].

xdigit(Weight) --> [C], {code_type(C, xdigit(Weight))}.
xdigits([Weight|Weights]) --> xdigit(Weight), !, xdigits(Weights).
xdigits([]) --> [].

integer(N) --> 'any sign', digit(_), digits(_), {'value of'(integer, N)}.
xinteger(N) --> 'any sign', xdigit(_), xdigits(_), {'value of'(xinteger, N)}.
number(N) -->
    integer(_), ( 'number fraction' -> [] ; [] ), 'any exponent', {'value of'(number, N)}.
float(N) -->
    integer(_), ( 'number fraction' -> 'any exponent' ; ( "e" ; "E" ), integer(_) ),
    {'value of'(float, N)}.

'any sign' --> "-" ; "+" ; [].
'number fraction' --> ".", digit(_), digits(_).
'any exponent' --> ( ( "e" ; "E" ) -> integer(_) ; [] ).

csym(Name) --> [C], {code_type(C, csymf)}, 'rest of name'(csym), {'value of'(csym, Name)}.
prolog_var_name(Name) -->
    [C], {code_type(C, prolog_var_start)}, 'rest of name'(prolog_identifier_continue),
    {'value of'(prolog_var_name, Name)}.
'rest of name'(Type) --> [C], {code_type(C, Type)}, !, 'rest of name'(Type).
'rest of name'(_) --> [].

optional(Match, Default) --> ( Match -> [] ; Default -> [] ).

sequence(Element, [X|Xs]) --> call(Element, X), sequence(Element, Xs).
sequence(_, []) --> [].

% Prolog takes the first way to match an element after which a separator follows. That is the only
% way that can succeed, if the next token always tells where the element ends.
sequence(Element, Separator, List) -->
    ( 'ends by next token'(call(Element, _)) *-> 'rest of sequence'(Element, Separator) ; [] ),
    {'value of'(sequence, List)}.
sequence(Start, Element, Separator, End, List) -->
    Start, sequence(Element, Separator, List), End, !.

'rest of sequence'(Element, Separator) -->
    (   Separator
    ->  'ends by next token'(call(Element, _)), 'rest of sequence'(Element, Separator)
    ;   []
    ).
