:- encoding(utf8).

% A grammar exported by grambits. Load it with `swipl FILE`, and ask, for example:
%
%     ?- {words}, phrase({start}, Words).
%     ?- {words}, derivation(Words, Tree, Bits).
%     ?- sentence(Words).
%
% Every token is an atom, so write the digit 1 as '1'.
