"""Limits on what a catalogue takes in. docs/operations.md lists them."""

FILE_BYTES = 2**30  # also for each file inside a zip, unpacked
WORKBOOK_BYTES = 500 * 2**20  # unpacked, with a shared text counted for each cell that shows it
WORKBOOK_CELLS = 30_000_000
LINE_BYTES = 8 * 2**20
ROWS = 40_000_000
COLUMNS = 500
CELL_LENGTH = 131_072  # the csv module's own
ID_LENGTH = 200
TITLE_LENGTH = 500
URL_LENGTH = 2000
FACET_LENGTH = 100
VALUE_LENGTH = 300
ATTRIBUTES_PER_ITEM = 5000
REDIRECTS = 5
CONNECT_SECONDS = 10
QUESTIONS = 30
LAST_SECOND = 253_402_300_799  # of the year 9999, in Unix time
