"""The message catalogues of gettext: PO and POT."""
