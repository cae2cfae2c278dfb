from experiments.models.chat import ChatReply
from experiments.models.coding import Coding, TypedAnswer
from experiments.models.judges import Judge, JudgeAnswer
from experiments.models.participants import Outcome, Page, Participant
from experiments.models.runs import Run
from experiments.models.studies import (
    TIE,
    DeletedStudy,
    ImportedResults,
    Stimulus,
    Study,
    StudyText,
    TableRow,
    TopUp,
    Version,
    Wording,
)

__all__ = [
    "TIE",
    "ChatReply",
    "Coding",
    "DeletedStudy",
    "ImportedResults",
    "Judge",
    "JudgeAnswer",
    "Outcome",
    "Page",
    "Participant",
    "Run",
    "Stimulus",
    "Study",
    "StudyText",
    "TableRow",
    "TopUp",
    "TypedAnswer",
    "Version",
    "Wording",
]
