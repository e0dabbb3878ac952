"""What Word, PowerPoint and Excel files share: the package, and the drawings in it."""
