"""Marked texts, written as `[s He] met [p his] aunt and [s] left`: s, o and p are the roles."""

import re

from reg_core.records import read_text

ROLES = {"s": "subject", "o": "object", "p": "possessive"}


def marked_text(source, id="t1", title="Mira Voss", subdomain="person", **fields):
    body, mentions = "", []
    for plain, role, words in re.findall(r"(.*?)(?:\[([sop])(?:\] | ([^\]]+)\])|\Z)", source, re.DOTALL):
        body += plain
        if role:
            mentions.append({"start": len(body), "end": len(body) + len(words), "role": ROLES[role]})
            body += words
    return read_text({"id": id, "title": title, "subdomain": subdomain, "body": body, "mentions": mentions, **fields})


def invented_texts(count):
    """People and rivers by turns, with five references each, one of them non-realised."""
    person = (
        "[s Mira Voss{n}] was a botanist. [s She] drew ferns and [s] taught. Pupils loved [o her] and [p her] books."
    )
    river = "[s The Arle{n}] is a river. [s It] rises in fens and [s] flows east. Mills line [o the river] to [p its] mouth."
    kinds = [(person, "Mira Voss", "person"), (river, "Arle", "river")]
    return [
        marked_text(kinds[n % 2][0].format(n=n), f"t{n}", f"{kinds[n % 2][1]}{n}", kinds[n % 2][2])
        for n in range(count)
    ]
