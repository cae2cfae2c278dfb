"""XML files, a text at a time. Its elements say whether a text is from GREC, GREC-NEG or VaREG."""

from collections.abc import Container, Iterator
from typing import IO
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import errors

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from reg_core import limits
from reg_core.errors import InputError
from reg_core.formats import grec, grec_neg, vareg
from reg_core.formats.base import Items, attempt
from reg_core.formats.files import File

_TEXT_TAGS = ("TEXT", "GREC-ITEM")
_DEEPEST = 50


def detect(file: File) -> bool:
    return file.suffix == ".xml"


def read(file: File) -> Items:
    """A file of one text, or of any number under another root."""
    for number, element in enumerate(elements(file, _TEXT_TAGS), 1):
        if element.tag == "GREC-ITEM" or element.find(".//REF[@SYNFUNC]") is not None:
            read_element = grec_neg.read_element
        elif element.find(".//SENTENCE/REFERENCE") is not None or element.find(".//SENTENCE/STRING") is not None:
            read_element = vareg.read_element
        else:
            read_element = grec.read_element
        name = next(element.iter("TEXT"), element).get("ID", str(number))
        yield from attempt(f"{file.name}, text {name[:40]}", read_element, element, file.roles)


def elements(file: File, tags: Container[str]) -> Iterator[Element]:
    """Each outermost element with one of these tags, once it is complete. It is then dropped from the tree."""
    with file.open() as stream:
        for element in _complete_elements(stream, tags):
            yield element
            file.on_progress(stream.tell() / max(file.size, 1))


class _Bounded:
    """Stops the parser from holding more than any text needs."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.last_text_end = stream, 0

    def read(self, size: int = -1, /) -> bytes:
        if self._stream.tell() - self.last_text_end > limits.MAX_ENTRY_LENGTH:
            raise InputError(f"the XML runs for more than {limits.MAX_ENTRY_LENGTH:,} bytes without ending a TEXT")
        return self._stream.read(size)


def _complete_elements(stream: IO[bytes], tags: Container[str]) -> Iterator[Element]:
    ancestors: list[Element] = []
    source, root = _Bounded(stream), ""
    try:
        for event, element in iterparse(source, ("start", "end")):
            if event == "start":
                ancestors.append(element)
                if len(ancestors) > _DEEPEST:
                    raise ParseError("its elements nest too deeply")
                continue
            root = ancestors.pop().tag
            if element.tag in tags and not any(ancestor.tag in tags for ancestor in ancestors):
                yield element
                source.last_text_end = stream.tell()
                if ancestors:
                    ancestors[-1].remove(element)
    except InputError:
        raise
    except DefusedXmlException:
        raise InputError("the XML declares entities, which are refused because they can expand without end") from None
    except (ParseError, LookupError, ValueError) as error:
        is_stray = getattr(error, "code", None) == errors.codes[errors.XML_ERROR_INVALID_TOKEN]
        hint = "; write & as &amp; and < as &lt;, and save it as UTF-8" if is_stray else ""
        raise InputError(f"not valid XML: {error}{hint}") from None
    if not source.last_text_end and root != "GREC":
        raise InputError(
            f"the XML has no TEXT element and no entry, so it is not GREC or WebNLG; its root is <{root[:40]}>"
        )
