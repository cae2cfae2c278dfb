import pytest

from reg_core.formats import load_texts
from tests.reg_core.formats.samples import marks, read, save


def ref(words, kind, syncat="np-subj"):
    return f'\n<REF ID="1.1" SEMCAT="person" SYNCAT="{syncat}">\n<REFEX REG08-TYPE="{kind}">{words}</REFEX>\n</REF>\n'


VALE = f"""<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TEXT SYSTEM "reg08-grec.dtd">
<TEXT ID="1">
<TITLE>Tessa Vale</TITLE>
<PARAGRAPH>{ref("Vale", "name")}, FRS, drew maps and {ref("_", "empty")} sold them.
</PARAGRAPH>
<PARAGRAPH>
Prizes ({ref("her", "pronoun", "subj-det")} first in 1970) followed.</PARAGRAPH>
</TEXT>"""


@pytest.mark.parametrize(
    "xml", [VALE, VALE.replace("\n", "\r\n"), "\ufeff" + VALE, VALE.replace("\n", "\n    ")], ids=range(4)
)
def test_layout_is_not_text(tmp_path, xml):
    (text,) = load_texts(save(tmp_path, {"a.xml": xml}))
    assert text.body == "Vale, FRS, drew maps and sold them.\n\nPrizes (her first in 1970) followed."
    assert marks(text) == [("Vale", "subject"), ("", "subject"), ("her", "possessive")]
    assert (text.id, text.subdomain, text.mentions[1].start) == ("1", "person", text.body.index("sold"))


@pytest.mark.parametrize(
    ("xml", "problem"),
    [
        ('<!DOCTYPE a [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><TEXT>&b;</TEXT>', "declares entities"),
        ('<!DOCTYPE a [<!ENTITY a SYSTEM "other.txt">]><TEXT>&a;</TEXT>', "declares entities"),
        ("<a>" * 10_000, "nest too deeply"),
        (VALE[:-20], "not valid XML"),
        (VALE.replace("maps and", "maps &"), "write & as &amp;"),
        ("<html/>", "it is not GREC"),
        (VALE.replace("subj-det", "np-gen"), "a.xml, text 1: REF 1.1 has the SYNCAT 'np-gen'"),
        (VALE.replace('<REFEX REG08-TYPE="name">Vale</REFEX>', ""), "has no REFEX"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, xml, problem):
    texts, (found,) = read(save(tmp_path, {"a.xml": xml}))
    assert not texts
    assert problem in found


def test_other_markup_is_read_as_text_and_reported(tmp_path):
    (text,), problems = read(save(tmp_path, {"a.xml": VALE.replace("maps", "<i>maps</i>")}))
    assert "drew maps and" in text.body
    assert problems == ["a.xml, text 1: the element <i> was read as plain text"]
