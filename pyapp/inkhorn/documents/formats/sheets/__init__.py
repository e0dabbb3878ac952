"""Which cells of a spreadsheet can be translated, whatever its format."""
