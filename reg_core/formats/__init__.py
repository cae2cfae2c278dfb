"""Corpus files in and out. Every format reads into `Text`s, and says what it could not hold."""

from reg_core.formats.base import Problem
from reg_core.formats.catalogue import FORMATS, SUFFIXES, Format
from reg_core.formats.reading import load_texts, read_paths
from reg_core.formats.writing import stream_texts, write_texts

__all__ = ["FORMATS", "SUFFIXES", "Format", "Problem", "load_texts", "read_paths", "stream_texts", "write_texts"]
