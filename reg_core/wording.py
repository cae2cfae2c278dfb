from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    """As in “1 text” and “1,631 texts”."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Sequence[str], limit: int = 5) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit:,} more" if len(names) > limit else "")


def in_prose(names: Sequence[str], limit: int = 4) -> str:
    """As in "a, b and c"."""
    if len(names) > limit or len(names) < 2:
        return listing(names, limit)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def shortened(shown: int, total: int, which: str) -> str:
    """The note under a list that was cut, such as "Of 2,400, the 50 least agreed texts are listed."."""
    return f"Of {total:,}, the {shown:,} {which} are listed." if shown < total else ""


def left_out(number: int, noun: str, why: str) -> str:
    """The note on data that a table does without, if there is any."""
    return f"Left out: {count(number, noun)} {why}." if number else ""
