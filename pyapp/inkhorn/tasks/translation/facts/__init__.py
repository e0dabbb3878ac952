"""Numbers, times, dates and names: read in a sentence, carried across, and compared with its translation."""
