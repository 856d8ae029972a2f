:- module(bridge, [answer/4]).

/** <module> The entry point for every call from Python
*/

:- set_prolog_flag(optimise, true).

%!  answer(+Module, +Name, +Arguments:list, -Text:atom) is det.
%
%   Text is the JSON of `[Status, Value]`, from calling Module:Name on Arguments and Value.
%   Failures and exceptions become a Status too, since pyswip would lose their structure.

answer(Module, Name, Arguments, Text) :-
    catch(reply(Module, Name, Arguments, Reply), Error, error_reply(Error, Reply)),
    with_output_to(atom(Text), write_json(Reply)).

reply(Module, Name, Arguments, Reply) :-
    (   module_property(Module, file(_))
    ->  true
    ;   use_module(grambits(Module), [])
    ),
    Goal =.. [Name|Arguments],
    (   call(Module:Goal, Value)
    ->  Reply = ["ok", Value]
    ;   Reply = ["error", "no answer"]
    ).

error_reply(error(resource_error(_), _), ["exhausted", ""]) :- !.
error_reply(Error, ["error", Text]) :-
    format(string(Text), "~W", [Error, [max_depth(8), quoted(true)]]).

% library(http/json) takes longer to load than a small job takes to run.
write_json(Number) :-
    number(Number), !,
    write(Number).
write_json([]) :- !,
    write([]).
write_json([First|Rest]) :- !,
    put_char('['),
    write_json(First),
    write_elements(Rest).
write_json(Text) :-
    string_codes(Text, Codes),
    put_char('"'),
    write_codes(Codes).

write_elements([]) :-
    put_char(']').
write_elements([Value|Values]) :-
    put_char(','),
    write_json(Value),
    write_elements(Values).

write_codes([]) :-
    put_char('"').
write_codes([Code|Codes]) :-
    (   Code >= 0x20, Code =\= 0'", Code =\= 0'\\
    ->  put_code(Code)
    ;   format("\\u~|~`0t~16r~4+", [Code])
    ),
    write_codes(Codes).
