"""The texts that a study takes from its project, and the entities in them that it is about."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import replace

from django.db.models import QuerySet

from annotate.base.batching import batches
from annotate.corpus.selectors import counted_assignments, gold_documents
from annotate.models import Document, Project
from experiments.design.sampling import Candidate, balanced_sample
from experiments.kinds.base.settings import SettingError
from experiments.models import Study
from reg_core.corpus import Text, outermost
from reg_core.errors import InputError

ALL, MAIN, REPEATED = "all", "main", "repeated"
SCOPES = {ALL: "Every entity", MAIN: "Only the main subject", REPEATED: "Only entities with several mentions"}


def sample_size(study: Study, among: int) -> int:
    if study.sample.endswith("%"):
        return max(round(among * float(study.sample[:-1]) / 100), 1)
    return int(study.sample)


def draw_ids(
    study: Study, candidates: Sequence[Candidate], notes: list[str], unsuitable: Set[str] = frozenset()
) -> list[str]:
    """A listed text is refused unless it is a candidate, or is known to be `unsuitable` for this kind of study."""
    if study.texts:
        if left_out := len(unsuitable & set(study.texts)):
            notes.append(f"Listed texts left out because they had nothing to ask about: {left_out:,}.")
        if unknown := set(study.texts).difference(unsuitable, (each.text_id for each in candidates)):
            raise SettingError("texts", f"“{min(unknown)}” is not among the texts that this study can use")
        wanted = set(study.texts)
        candidates = [each for each in candidates if each.text_id in wanted]
    size = sample_size(study, len(candidates))
    if size > len(candidates):
        notes.append(f"A sample of {size:,} was asked for, and there were only {len(candidates):,} texts to draw from.")
    return balanced_sample(candidates, size, study.seed)


def draw_documents(
    study: Study,
    among: QuerySet[Document],
    notes: list[str],
    also: str = "",
    usable: Callable[[Text], object] | None = None,
) -> Iterator[Document]:
    """The study's sample of those of these gold texts that are `usable`, which has to read them all.

    If there are none, `also` ends the message with what else they need.
    """
    among = among.exclude(gold=[])  # these have nothing to ask about
    if study.split:
        among = among.filter(split=study.split)
    annotators = defaultdict(list)
    for document, person in counted_assignments(study.project).values_list("document", "annotator"):
        annotators[document].append(person)
    rows = among.values_list("pk", "text_id", "subdomain")
    candidates = [Candidate(text_id, subdomain, tuple(sorted(annotators[pk]))) for pk, text_id, subdomain in rows]
    unsuitable = {each.text_id for each in among.iterator(200) if not usable(each.as_text())} if usable else set()
    candidates = [each for each in candidates if each.text_id not in unsuitable]
    if not candidates or (study.texts and unsuitable.issuperset(study.texts)):
        where = f" in the split “{study.split}”" if study.split else ""
        where += " among those listed" if study.texts else ""
        raise InputError(f"the project has no text{where} with gold references{also}")
    return _documents(study.project, draw_ids(study, candidates, notes, unsuitable))


def has_entities(project: Project) -> bool:
    """Whether any of its gold texts lists a second entity."""
    return gold_documents(project).filter(entities__1__isnull=False).exists()


def slots_in_scope(text: Text, scope: str) -> list[int]:
    """Indices into the text's outermost references."""
    kept = _ids_in_scope(text, scope)
    return [index for index, mention in enumerate(outermost(text.mentions)) if mention.entity in kept]


def narrowed(text: Text, scope: str) -> Text:
    """The text with no marks on the other entities."""
    kept = _ids_in_scope(text, scope)
    return replace(text, mentions=tuple(mention for mention in text.mentions if mention.entity in kept))


def _ids_in_scope(text: Text, scope: str) -> set[str]:
    chains = text.chains()
    if scope == MAIN:
        return {mention.entity for mention in chains[text.main_subject]}
    fewest = 2 if scope == REPEATED else 1
    return {mention.entity for chain in chains.values() if len(chain) >= fewest for mention in chain}


def _documents(project: Project, text_ids: Iterable[str]) -> Iterator[Document]:
    for batch in batches(sorted(text_ids, key=lambda each: (len(each), each))):
        found = {document.text_id: document for document in project.documents.filter(text_id__in=batch)}
        yield from (found[text_id] for text_id in batch if text_id in found)
