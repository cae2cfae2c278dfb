"""Systems' versions of a project's texts. Studies get them here, and so never import `experiments.systems`."""

from experiments.versions.passages import version_of
from experiments.versions.sources import (
    ORIGINAL,
    NothingToLearnFrom,
    StudySystems,
    UnknownSystem,
    offered_systems,
    trained_caution,
)

__all__ = [
    "ORIGINAL",
    "NothingToLearnFrom",
    "StudySystems",
    "UnknownSystem",
    "offered_systems",
    "trained_caution",
    "version_of",
]
