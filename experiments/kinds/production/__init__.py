"""Production studies: every reference is a box to type in."""
