"""The sizes at which the workbook changes its ways, and those past which input is refused."""

# The live sort is quadratic. Above this the order is fixed, unless --spare-rows asks for a live one.
LIVE_ROWS = 2_000
MOST_LIVE_ROWS = 20_000
# Above this, a live sort makes a reader wait, and the workbook says so.
SLOW_ROWS = 3_000
FOLD_ABOVE = 100_000
SHEET_ROWS = 250_000
# Spare rows in a live workbook: up to this many cases, and above.
SMALL_ROWS, SPARE_ROWS = 30, (5, 20)
# Lines for new groups in a live workbook: by default, and with --spare-rows.
SPARE_GROUPS = (2, 6)
# Groups, weights and bands add working for each row. These bound the memory, and the rows of Helpers.
FORMULAS, WORKING_ROWS = 6_000_000, 1_000_000
BLANK_ROWS = 1_000
COMPARED_MODELS = 6
CLASSES = 20
GROUPS = 50

ROWS_READ = 10_000_000
COLUMNS = 1_000
CELL_CHARACTERS = 32_767
TEXT_BYTES = 1 << 30
UNPACKED_BYTES = 1 << 29
CHECKED_UNPACKED_BYTES = 1 << 31
# Gnumeric saves a whole column as this many rows, at the least.
LEAST_WHOLE_COLUMN = 65_536
WORKBOOK_CELLS = 25_000_000

# A count of pairs must survive a save to 15 digits.
PAIRS = 10**15
# Leaves room for sums and differences of scores.
LARGEST_SCORE = 1e290
# Leaves room for squares and products of sums of weights.
WEIGHTS = 1e-50, 1e50

COUNTS_REMEDY = (
    "Have your database count the cases per score:\n"
    "  SELECT ROUND(score, 4) AS score, SUM(label) AS positives, COUNT(*) AS total\n"
    "  FROM cases GROUP BY ROUND(score, 4)\n"
    'and read the result with --positives-column "positives" and --total-column "total".'
)

LEAST_CONFIDENCE, MOST_CONFIDENCE = 0.5, 0.99999
CLAIM_DIGITS = 15
VARIANTS = 1_000
LEAST_VARIANT_CASES, MOST_VARIANT_CASES = 4, 200
# What --mark takes: in all, and in each file.
RETURNED_FILES, RETURNED_BYTES = 5_000, 1 << 30
RETURNED_FILE_BYTES, RETURNED_UNPACKED_BYTES, RETURNED_CELLS = 20 << 20, 100 << 20, 1_000_000
