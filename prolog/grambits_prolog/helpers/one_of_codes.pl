% One code from Low to High, for any pair of [Low, High, Low, High, ...].
one_of([Low, High|_]) --> [Code], { ( var(Code) ; integer(Code) ) -> between(Low, High, Code) }.
one_of([_, _|Bounds]) --> one_of(Bounds).
