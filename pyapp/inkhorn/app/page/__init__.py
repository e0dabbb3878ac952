"""What the page's tabs and panels ask for."""
