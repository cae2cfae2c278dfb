from experiments.models.runs import Run, RunText, TrainedModel

__all__ = ["Run", "RunText", "TrainedModel"]
