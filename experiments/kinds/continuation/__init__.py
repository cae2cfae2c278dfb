"""Continuation studies: people go on with a story, and coders say whom they mentioned next, and how."""
