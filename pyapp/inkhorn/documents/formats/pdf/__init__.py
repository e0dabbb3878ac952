"""PDF files, read and rewritten with PDFium."""
