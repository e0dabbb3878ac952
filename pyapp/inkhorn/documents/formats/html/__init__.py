"""HTML, and the XHTML, SVG and XML of a book."""
