"""Pure functions: a table or a sample gives items and lists, and a list gives one person's sequence."""
