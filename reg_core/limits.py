"""Upper bounds on input, set well above what a real corpus holds."""

MAX_SMALL_FILE_BYTES = 10 * 1024**2  # unpacked, of an upload that a web process reads; a worker reads the others
MAX_UPLOAD_BYTES = 200 * 1024**2
MAX_UNPACKED_BYTES = 1024**3
MAX_LINES = 5_000_000
MAX_ENTRY_LENGTH = 8_000_000  # of what is read at once: a line, a cell, a JSON entry, an XML text or a plain-text file
MAX_ZIPPED_FILES = 200_000  # each takes memory for as long as the import lasts
# A workbook's strings cannot be read by the row, and each row leaves something behind in memory.
MAX_WORKBOOK_ROWS = 200_000
MAX_WORKBOOK_STRINGS = 300_000
MAX_WORKBOOK_STRINGS_BYTES = 20 * 1024**2
# Tables that are held whole. Of a table of answers, only the columns that are used stay in memory.
MAX_TABLE_ROWS = 200_000
MAX_COLUMNS = 16_384  # as in Excel
MAX_TABLE_CELLS = 1_000_000
MAX_TABLE_CHARACTERS = 30_000_000
MAX_ANSWERS_PER_FILE = 500_000
MAX_ANSWER_CHARACTERS = 10_000_000  # in its different cells
MAX_TEXTS_PER_IMPORT = 1_000_000
MAX_TEXT_LENGTH = 100_000
MAX_MARKS_PER_TEXT = 2_000
MAX_ENTITIES_PER_TEXT = MAX_MARKS_PER_TEXT
MAX_NAME_LENGTH = 300
MAX_COMMENT_LENGTH = 2_000
MAX_TEXTS_PER_REQUEST = 1_000
