% The text up to end_of_file is a module of its own, so no name in it meets one of the grammar's.
:- prolog_load_context(stream, In), load_files('grambits module', [stream(In)]).
{module}end_of_file.

% Give the module this file's clauses, as data.
:- prolog_load_context(file, File),
   read_file_to_terms(File, Terms, [encoding(utf8)]),
   use_grammar(Terms, [Class, Word]>>phrase(Class, [Word])).
