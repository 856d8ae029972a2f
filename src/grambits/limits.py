"""Every limit on input, in one place. docs/limits.md lists them for users.

Each is far above real input, and stops a job before it takes minutes or gigabytes.
"""

# Files are read whole. A compressed one can be a thousand times as large as it looks.
FILE_BYTES = 256 * 2**20
FOLDER_BYTES = 2**30
FILE_SENTENCES = 10_000_000
FILE_BRACKETS = 20_000_000

# A short grammar can expand to a huge one: by repeats, templates, imports or a pattern's DFA.
GRAMMAR_SYMBOLS = 20_000_000
PYTHON_VALUES = 2_000_000
REPEAT_COUNT = 100_000
PATTERN_CHARACTERS = 1_000_000
PATTERN_STATES = 10_000
PATTERN_STEPS = 3_000_000
TEMPLATE_USES = 10_000
IMPORTED_FILES = 200
FEATURE_STEPS = 1_000_000

# An export can be far larger than its source: quadratic without left recursion, and exponential
# where a lexer needs a type of token for each way in which patterns overlap.
LEFT_CORNER_SYMBOLS = 1_000_000
EXPORTED_TOKEN_TYPES = 500

# An engine holds a cost for each word of the lexicon in each class.
CLASS_MEMBERS = 10_000_000

# SWI-Prolog's reader recurses on the C stack, and is quadratic in a number's digits.
PROGRAM_CHARACTERS = 20_000_000
CLAUSE_BRACKETS = 100_000
NUMBER_DIGITS = 10_000
PROLOG_C_STACK_BYTES = 256 * 2**20

# Parsing is cubic at worst. After CHART_PATIENCE operations, a sentence is refused early if its
# pace so far shows that it would pass the limit.
SENTENCE_TOKENS = 20_000_000
CHART_BYTES = 2 * 2**30
CHART_OPERATIONS = 10**10
PROLOG_INFERENCES = 2 * 10**9
CHART_PATIENCE = 10**8

# With a tree-adjoining grammar it is O(n⁶) at worst, and the chart is in Python.
TAG_STEPS = 2_000_000

# Unit and empty rules make closures quadratic or cubic, and derivations exponential.
DERIVATION_STEPS = 50_000_000
UNIT_PAIRS = 5_000_000
OPTIONAL_SKIPS = 10_000_000
EMPTY_COUNT_DIGITS = 4000

# A lexer's states are made as they are needed. Its predicates multiply the ways to read a text.
LEXER_STEPS = 500_000
SCANNED_PER_CHARACTER = 50
SCANNED_EXTRA = 1_000_000
END_MATCHES = 64
RULED_OUT_SENTENCES = 50_000

# A step with no choice costs no bits, so a small grammar or packed file can stand for a huge
# sentence.
GENERATED_TOKENS = 100_000
GENERATED_STEPS = 10_000_000
PACKED_SYMBOLS = 50_000_000
PACKED_GRAMMAR_SYMBOLS = 3_000_000

# The sampler keeps a copy of the grammar for each depth.
SAMPLE_DEPTH = 100

# Models are held in memory, and a tree has exponentially many fragments.
MARKOV_ORDER = 1_000
NGRAMS = 5_000_000
LISTED_FRAGMENTS = 3_000_000
LATENT_ROUNDS = 6
LATENT_GRAMMARS = 100
RECURRING_DEPTH = 1000
DRAWN_TREES = 10_000_000
RANKED_TREES = 10_000

# These searches only add detail to a result. At the limit they stop, and the result says so.
TOKEN_SEARCH_STEPS = 50_000
AMBIGUITY_STEPS = 1_500_000
RESCUED_TOKENS = 200
COUNTED_SUBTREES = 200_000
COUNTING_STEPS = 50_000_000

# Learning scores every sentence, and each step of its search rewrites the whole grammar.
LEARNED_TOKENS = 12_000_000
IMPROVED_SYMBOLS = 7000
