"""XML formats: a guarded parser, a reader driven by tables of element names, and the way back."""
