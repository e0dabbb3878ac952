"""What inkhorn.js asks for."""
