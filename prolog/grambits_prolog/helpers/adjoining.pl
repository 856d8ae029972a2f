% These clauses add adjunction to the predicates below. A symbol may also be foot(), or
% adjoined(Site, Symbols). That is a node above Symbols, wrapped in what the nonterminal Site
% derives. The tree of a site is Node^Tree, where the variable Node stands at the foot.

:- discontiguous gb_node//6, gb_derives/4, gb_tree//6, gb_total_length/4, gb_expansion//5.

gb_body(Name, Parts) :-
    '--->'(Name, Goals),
    gb_parts(Goals, Parts).

gb_node(Label, [Site|Parts], Foot, Tree, [adjoined(Node^Tree, Below)|Subtrees], Subtrees) -->
    { grambits(site(Site)), !,
      gb_node(Label, Parts, Foot, Node, Below, [], Symbols, [])
    },
    [adjoined(Site, Symbols)].

% A foot leaves gap(Left, Size): it skips Size tokens, starting Left tokens before the end.
gb_derives(foot(), Tokens, Size, gap(Left, Size)) :-
    length(Tokens, Left),
    between(0, Left, Size).
gb_derives(adjoined(Site, Symbols), Tokens, Length, Gap) :-
    gb_wraps(Site, Symbols, Tokens, Length, _, _, Gap).

% Site leaves a gap at the start of Inside, which Symbols fill.
gb_wraps(Site, Symbols, Tokens, Length, gap(Left, Size), Inside, Gap) :-
    gb_name_derives(Tokens, Site, AnyLength, SiteGap),
    AnyLength-SiteGap = Length-gap(Left, Size),
    length(Tokens, All),
    Before is All - Left,
    gb_after(Before, Tokens, Inside),
    gb_all_derive(Symbols, Inside, Size, Gap).

gb_tree(foot(), _, _, _, _, 0.0) --> [].
gb_tree(adjoined(Site, Symbols), span(Tokens, Length, Gap), Above, Lexicon,
        adjoined(Around, Trees), Bits) -->
    { setof(Own-Inside, gb_wraps(Site, Symbols, Tokens, Length, Own, Inside, Gap), Ways),
      lists:member(gap(Left, Size)-Inside, Ways)
    },
    gb_tree(Site, span(Tokens, Length, gap(Left, Size)), Above, Lexicon, Around, AroundBits),
    gb_trees(Symbols, span(Inside, Size, Gap), Above, Lexicon, Trees, InsideBits),
    { Bits is AroundBits + InsideBits }.

gb_total_length([foot()|Symbols], Cap, Total0, Total) :- !,
    gb_total_length(Symbols, Cap, Total0, Total).
gb_total_length([adjoined(Site, Inside)|Symbols], Cap, Total0, Total) :- !,
    lists:append([Site|Inside], Symbols, All),
    gb_total_length(All, Cap, Total0, Total).

% The words of the foot are the difference list From-To.
gb_expansion([foot()|Symbols], Known, From-To, State0, State, Words, Rest) :- !,
    Words = From,
    gb_expansion(Symbols, Known, From-To, State0, State, To, Rest).
gb_expansion([adjoined(Site, Inside)|Symbols], Known, Foot, State0, State) --> !,
    gb_expansion([Site], Known, From-To, State0, State1),
    { gb_expansion(Inside, Known, Foot, State1, State2, From, To) },
    gb_expansion(Symbols, Known, Foot, State2, State).
