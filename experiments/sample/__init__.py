"""A project in which every page has something to show: model-labelled texts, and simulated annotators and answers."""

from experiments.sample.project import create_sample

__all__ = ["create_sample"]
