"""Coding typed answers: handing them out, settling disputes, and spreadsheets of codes."""
