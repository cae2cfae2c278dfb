"""The two papers' tables, computed from the real corpora."""
