:- module(clauses, [text_clauses/4]).

/** <module> Read the clauses of a program without running any of it

Nothing that is read is called, expanded or asserted. Only operator declarations have an effect,
and they end with the temporary module that holds them.
*/

:- use_module(library(apply), [maplist/4]).
:- use_module(library(lists), [member/2]).
:- use_module(library(modules), [in_temporary_module/3]).
:- use_module(symbols, [clause_symbols/2]).

:- set_prolog_flag(optimise, true).

%!  text_clauses(+Text, +MostBrackets, +AsLoaded:boolean, -Answer:list) is det.
%
%   Answer is `["read", Table, Clauses, Comments]` or `["refused", Line, Reason]`.
%   Table lists the distinct symbols. A clause is `[Line, From, To|Symbols]`, with its symbols as
%   indices into Table. A comment is `[From, To]`. From and To count characters.
%   If AsLoaded, `end_of_file.` ends the text, and the directives are among the clauses.

text_clauses(Text, MostBrackets, AsLoaded, Answer) :-
    catch(( check_brackets(Text, MostBrackets),
            in_temporary_module(Module,
                                set_module(Module:base(system)),
                                clauses:read_text(Text, AsLoaded, Module, Answer))
          ),
          refused(Line, Reason),
          Answer = ["refused", Line, Reason]).

read_text(Text, AsLoaded, Module, ["read", Table, Clauses, Comments]) :-
    setup_call_cleanup(
        ( open_string(Text, In), trie_new(Trie) ),
        ( read_clauses(In, Text-AsLoaded, Module, numbers(Trie, 0), Clauses, Comments),
          findall(Number-Symbol, trie_gen(Trie, Symbol, Number), Pairs)
        ),
        ( close(In), trie_destroy(Trie) )),
    keysort(Pairs, Sorted),
    findall(Symbol, member(_-Symbol, Sorted), Table).

read_clauses(In, _, _, _, [], []) :-
    at_end_of_stream(In), !.
read_clauses(In, Text-AsLoaded, Module, Numbers, Clauses, Comments) :-
    next_term(In, Module, Term, Line-From-To, Found),
    comment_spans(Found, Comments, MoreComments),
    forall(( directive(Term, Goal), operator(Goal, Operator) ), declare(Operator, Module)),
    (   ( Term == end_of_file ; AsLoaded == false, directive(Term, _) )
    ->  Clauses = MoreClauses
    ;   ( AsLoaded == true -> with_codes(Text, From-To, Module, Term, Marked) ; Marked = Term ),
        clause_symbols(Marked, Symbols),
        symbol_numbers(Symbols, Numbers, Indices),
        Clauses = [[Line, From, To|Indices]|MoreClauses]
    ),
    (   Term == end_of_file, AsLoaded == true
    ->  MoreClauses = [], MoreComments = []
    ;   read_clauses(In, Text-AsLoaded, Module, Numbers, MoreClauses, MoreComments)
    ).

%   Marked is Term with '$codes'(String) for each text in back quotes. To find those, the clause is
%   read again with back quotes as code lists, and the two terms are compared.
with_codes(Text, From-To, Module, Term, Marked) :-
    Length is To - From,
    sub_string(Text, From, Length, _, Clause),
    (   sub_string(Clause, _, _, _, "`"),
        catch(term_string(Again, Clause,
                          [module(Module), double_quotes(string), back_quotes(codes)]),
              error(_, _), fail)
    ->  marked(Term, Again, Marked)
    ;   Marked = Term
    ).

marked(Term, Again, Marked) :-
    (   string(Term), is_list(Again)
    ->  Marked = '$codes'(Term)
    ;   compound(Term), \+ is_dict(Term)
    ->  compound_name_arguments(Term, Name, Arguments),
        compound_name_arguments(Again, _, Others),
        maplist(marked, Arguments, Others, Inside),
        compound_name_arguments(Marked, Name, Inside)
    ;   Marked = Term
    ).

% Without quasi_quotations/1, reading would call the parser that a quotation names.
next_term(In, Module, Term, Line-From-To, Comments) :-
    catch(read_term(In, Term,
                    [ module(Module), syntax_errors(error), term_position(Position),
                      comments(Comments), quasi_quotations(Quotations),
                      double_quotes(string), back_quotes(string)
                    ]),
          error(Error, Context),
          unreadable(Error, Context, In)),
    stream_position_data(line_count, Position, Line),
    stream_position_data(char_count, Position, From),
    character_count(In, To),
    (   Quotations == []
    ->  true
    ;   throw(refused(Line, quasi_quotation))
    ).

unreadable(syntax_error(Error), stream(_, Line, _, _), _) :-
    Line > 0, !,
    functor(Error, Reason, _),
    throw(refused(Line, Reason)).
unreadable(Error, _, In) :-
    line_count(In, Line),
    ( Error = syntax_error(Detail) -> true ; Detail = Error ),
    functor(Detail, Reason, _),
    throw(refused(Line, Reason)).

comment_spans([], Spans, Spans).
comment_spans([Position-Text|Comments], [[From, To]|Spans], Rest) :-
    stream_position_data(char_count, Position, From),
    string_length(Text, Length),
    To is From + Length,
    comment_spans(Comments, Spans, Rest).

symbol_numbers([], _, []).
symbol_numbers([Symbol|Symbols], Numbers, [Index|Indices]) :-
    Numbers = numbers(Trie, Next),
    (   trie_lookup(Trie, Symbol, Index)
    ->  true
    ;   Index = Next,
        trie_insert(Trie, Symbol, Index),
        After is Next + 1,
        nb_setarg(2, Numbers, After)
    ),
    symbol_numbers(Symbols, Numbers, Indices).

directive(Term, Goal) :-
    nonvar(Term),
    ( Term = (:- Goal) ; Term = (?- Goal) ), !.

%!  operator(@Goal, -Operator) is nondet.
%
%   Goal would declare Operator, itself or by loading one of SWI-Prolog's own libraries.

operator(Goal, _) :-
    var(Goal), !,
    fail.
operator(op(Priority, Type, Names), op(Priority, Type, Name)) :-
    (   is_list(Names)
    ->  member(Name, Names)
    ;   Name = Names
    ).
operator((First, Second), Operator) :-
    ( operator(First, Operator) ; operator(Second, Operator) ).
operator(module(_, Exports), Operator) :-
    is_list(Exports),
    member(Export, Exports),
    subsumes_term(op(_, _, _), Export),
    operator(Export, Operator).
operator(Load, Operator) :-
    loaded(Load, Library),
    library_operator(Library, [], Operator).

loaded(Load, Library) :-
    compound(Load),
    compound_name_arguments(Load, Name, [Loaded|_]),
    memberchk(Name, [use_module, reexport, ensure_loaded]),
    (   is_list(Loaded)
    ->  member(Library, Loaded)
    ;   Library = Loaded
    ).

%   A library exports the operators in its header, and those of the libraries that it re-exports.
library_operator(Library, Seen, Operator) :-
    subsumes_term(library(_), Library),
    Library = library(Name),
    plain_path(Name),
    absolute_file_name(Library, File, [file_type(prolog), access(read), file_errors(fail)]),
    \+ memberchk(File, Seen),
    setup_call_cleanup(open(File, read, In), opening_directives(In, Directives), close(In)),
    member(Directive, Directives),
    (   Directive = module(_, _)
    ->  operator(Directive, Operator)
    ;   functor(Directive, reexport, _),
        loaded(Directive, Other),
        library_operator(Other, [File|Seen], Operator)
    ).

plain_path(Name) :-
    atom(Name), !,
    atom_length(Name, Length),
    Length < 100,
    forall(sub_atom(Name, _, 1, _, Char), char_type(Char, csym)).
plain_path(Path) :-
    subsumes_term(_/_, Path),
    Path = Folder/Name,
    atom(Folder),
    plain_path(Folder),
    atom(Name),
    plain_path(Name).

opening_directives(In, Directives) :-
    (   catch(read_term(In, (:- Directive), []), error(_, _), fail)
    ->  Directives = [Directive|Later],
        opening_directives(In, Later)
    ;   Directives = []
    ).

% Only an atom is declared, since `user:x` would reach outside the module. A bad declaration is
% ignored here, and gives a syntax error where the operator is used.
declare(op(Priority, Type, Name), Module) :-
    (   atom(Name)
    ->  catch(op(Priority, Type, Module:Name), error(_, _), true)
    ;   true
    ).

%!  check_brackets(+Text, +Most) is det.
%
%   The reader recurses on the C stack at each bracket, and overflowing that kills the process.
%   So each clause is first taken as raw text. Counting all its opening brackets, also those in
%   quotes, bounds its depth without a second tokeniser that could disagree with the real one.

check_brackets(Text, Most) :-
    (   few_brackets(Text, Most)
    ->  true
    ;   setup_call_cleanup(open_string(Text, In), check_each_clause(In, Most), close(In))
    ).

check_each_clause(In, Most) :-
    repeat,
    catch('$raw_read'(In, Clause), error(Error, Context), unreadable(Error, Context, In)),
    (   few_brackets(Clause, Most)
    ->  at_end_of_stream(In), !
    ;   line_count(In, Line),
        throw(refused(Line, brackets))
    ).

few_brackets(Text, Most) :-
    (   string_length(Text, Length), Length =< Most
    ->  true
    ;   split_string(Text, "([{", "", Pieces),
        length(Pieces, Count),
        Count - 1 =< Most
    ).
