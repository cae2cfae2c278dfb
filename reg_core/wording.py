def count(number: int, noun: str) -> str:
    """As in “1 text” and “1,631 texts”."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
