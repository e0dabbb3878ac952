"""How large a document may be. All of these are far above a long novel or a manual with pictures."""

from inkhorn.errors import DocumentError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 50 * MEGABYTE
MAX_CHARACTERS = 5_000_000
MAX_TEXT_BYTES = 4 * MAX_CHARACTERS  # no encoding takes more for a character
MAX_LINES = 500_000
MAX_UNPACKED_BYTES = 200 * MEGABYTE
MAX_XML_BYTES = 60 * MEGABYTE
MAX_ARCHIVE_ENTRIES = 10_000
MAX_XML_ELEMENTS = 1_000_000
MAX_XML_ATTRIBUTES = 2_000_000
SPREADSHEET_FACTOR = 3  # of those two, since every number takes up elements
MAX_TEXT_CELLS = 1_000_000
MAX_XML_TOKEN_BYTES = 16 * MEGABYTE  # one tag or one text
MAX_XML_NESTING = 200
MAX_MARKDOWN_NESTING = 60
MAX_MARKDOWN_PARAGRAPH = 200_000
MAX_MARKDOWN_MARKERS = 300_000
MAX_MISSING_CELLS = 5_000
MAX_HTML_TAGS = 500_000
MAX_HTML_NESTING = 512  # as in browsers
MAX_CSV_CELLS = 1_000_000
MAX_CSV_COLUMNS = 16_384  # as in spreadsheets
MAX_PO_MESSAGES = 100_000
MAX_PDF_PAGES = 500
MAX_PDF_CHARACTERS = 2_000_000
MAX_PDF_PAGE_OBJECTS = 200_000


def check_limit(found: int, limit: int, subject: str, unit: str) -> None:
    if found > limit:
        raise DocumentError(
            f"{subject} is too large: it has {found:,} {unit}, and the limit is {limit:,}. "
            "Split it into smaller parts."
        )
