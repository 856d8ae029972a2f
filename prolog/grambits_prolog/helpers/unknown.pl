% A word that the grammar does not know, and that has this shape.
unknown(Shape) -->
    [Word],
    { \+ grambits(known(Word)),
      sub_atom(Word, 0, 1, _, First),
      findall(Type, ( sub_atom(Word, _, 1, _, Char), Char \== '_',
                      lists:member(Type, [digit, csymf, lower, upper]), char_type(Char, Type) ),
              Types),
      ( char_type(First, upper) -> Case = capital ; Case = lower ),
      (   memberchk(digit, Types) -> ( memberchk(csymf, Types) -> Own = digits ; Own = number )
      ;   \+ memberchk(csymf, Types) -> Own = symbol
      ;   sub_atom(Word, _, _, _, -) -> ( Case == capital -> Own = 'capital-hyphen' ; Own = hyphen )
      ;   \+ memberchk(lower, Types) -> ( memberchk(upper, Types) -> Own = upper ; Own = caseless )
      ;   lists:member(Case-Ending,
                       [ENDINGS]),
          sub_atom(Word, Stem, _, 0, Ending), Stem >= 2
      ->  atomic_list_concat([Case, Ending], -, Own)
      ;   Own = Case
      ),
      Own == Shape
    }.
