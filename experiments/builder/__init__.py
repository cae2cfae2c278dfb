"""Making and changing a study in the browser."""
