% One character from Low to High, for any pair of [Low, High, Low, High, ...].
one_of([Low, High|_]) -->
    [Char],
    {   var(Char)
    ->  char_code(Low, First), char_code(High, Last), between(First, Last, Code),
        \+ between(0xD800, 0xDFFF, Code), char_code(Char, Code)
    ;   atom_length(Char, 1), Low @=< Char, Char @=< High
    }.
one_of([_, _|Bounds]) --> one_of(Bounds).
