"""Putting texts into a project."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef
from django.utils import timezone

from annotate.base import handout
from annotate.base.accounts.names import find_account, stand_in
from annotate.base.batching import batches
from annotate.base.projects.services import set_shared_size
from annotate.corpus.annotations import update_queue
from annotate.corpus.gold import set_gold
from annotate.corpus.signals import texts_added
from annotate.models import Assignment, Document, Item, Project
from reg_core.corpus import Text
from reg_core.formats import Problem
from reg_core.records import entity_records, mention_records
from reg_core.roles import MAX_ADDED_ROLES, UNKNOWN
from reg_core.wording import count

_BATCH = 100  # short transactions let annotators in between
_DETAILS = ("subdomain", "split", "language", "source", "profile")  # what a later file may fill in


@dataclass
class Imported:
    texts: int = 0
    references: int = 0
    without_role: int = 0  # of the gold references
    annotations: int = 0
    known: int = 0
    marked: int = 0  # texts that were there already, and have now got gold
    completed: int = 0  # texts that were there already, and have now got a detail that they lacked
    added_roles: list[str] = field(default_factory=list)
    every_entity: bool = False  # whether this import set the project to mark every entity
    problems: list[Problem] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.texts or self.annotations or self.marked or self.completed)

    @property
    def skipped(self) -> int:
        return sum(problem.skipped for problem in self.problems)

    def __str__(self) -> str:
        parts = ["Nothing was imported."] if self.is_empty else []
        if self.texts:
            parts.append(f"Imported {count(self.texts, 'text')} with {count(self.references, 'gold reference')}.")
        if self.marked:
            parts.append(f"Gave gold to {count(self.marked, 'text')} that had none.")
        if self.without_role:
            parts.append(f"No role came with {count(self.without_role, 'reference')}; annotators can add the roles.")
        if self.completed:
            parts.append(f"Filled in details, such as a split or a subdomain, on {count(self.completed, 'text')}.")
        if self.annotations:
            parts.append(f"Kept {count(self.annotations, 'annotation')} under their annotators’ names.")
        if self.known:
            parts.append(f"{self.known:,} {'was' if self.known == 1 else 'were'} there already, and stayed unchanged.")
        if self.every_entity:
            parts.append("The project now marks every entity, as these texts do.")
        if self.added_roles:
            parts.append(f"Added to the project’s roles: {', '.join(self.added_roles)}.")
        if self.skipped:
            parts.append(f"Found {count(self.skipped, 'problem')}.")
        if notes := len(self.problems) - self.skipped:
            parts.append(f"See the {count(notes, 'note')} on what was left out or assumed.")
        return " ".join(parts)


def import_texts(project: Project, entries: Iterable[Text | Problem], unmarked: bool = False) -> Imported:
    """Add the texts that the project lacks. Marks become gold, or an annotator's if the text names one."""
    imported, is_first_import = Imported(), not project.documents.exists()
    for batch in batches(entries, _BATCH):
        imported.problems += [entry for entry in batch if isinstance(entry, Problem)]
        texts = [entry for entry in batch if isinstance(entry, Text)]
        if unmarked:
            texts = [replace(text, mentions=(), annotator="", empty_gold=False) for text in texts]
        with handout.locked(project.pool_id):
            project.refresh_from_db(fields=["per_text", "shared_size", "added_roles", "every_entity"])
            _store(project, texts, imported)
            if is_first_import:
                _adopt_scheme(project, texts, imported)
    set_shared_size(project, project.shared_size)
    return imported


def _adopt_scheme(project: Project, texts: list[Text], imported: Imported) -> None:
    """A new project is set up to mark what its first texts mark. Later imports leave its settings alone."""
    used = {mention.role for text in texts for mention in text.mentions}
    roles = sorted(used - {*project.roles, UNKNOWN})[: MAX_ADDED_ROLES - len(project.added_roles)]
    project.added_roles = [*project.added_roles, *roles]
    imported.added_roles += roles
    if not project.every_entity and any(len({mention.entity for mention in text.mentions}) > 1 for text in texts):
        project.every_entity = imported.every_entity = True
    project.save(update_fields=["added_roles", "every_entity"])


def _store(project: Project, texts: list[Text], imported: Imported) -> None:
    documents = {each.text_id: each for each in project.documents.filter(text_id__in=[text.id for text in texts])}
    new = {text.id: text for text in reversed(texts) if text.id not in documents}
    documents |= _create(project, list(reversed(new.values())))
    imported.texts += len(new)
    annotators: dict[str, User] = {}
    for text in texts:
        document = documents[text.id]
        if document.body != text.body:
            cause = "the project has another body under this id; correct it on the text’s page, or give this a new id"
            imported.problems.append(_problem(text, cause))
            continue
        is_completed = _complete(document, text, imported)
        if text.annotator:
            if text.annotator not in annotators:
                annotators[text.annotator] = _annotator(project, text.annotator)
            _add_annotation(project, document, text, annotators[text.annotator], imported)
        elif new.get(text.id) is text:
            imported.references += len(text.mentions)
            imported.without_role += sum(mention.role == UNKNOWN for mention in text.mentions)
        elif _is_gold(text) and not document.has_gold:
            set_gold(document, text)
            imported.marked += 1
        elif _is_gold(text) and text.mentions != document.as_text().mentions:
            cause = "its marks differ from the project’s gold, which was kept; to use the file’s, take the gold back"
            imported.problems.append(_problem(text, f"{cause} under Review and import again"))
        elif not is_completed:
            imported.known += 1


def _is_gold(text: Text) -> bool:
    return not text.annotator and (bool(text.mentions) or text.empty_gold)


def _problem(text: Text, cause: str, skipped: bool = True) -> Problem:
    return Problem(f"{text.title} (id {text.id})", cause, skipped)


def _create(project: Project, texts: list[Text]) -> dict[str, Document]:
    items = handout.add_items(project.pool, [text.id for text in texts], project.per_text)
    documents = Document.objects.bulk_create(
        Document(
            project=project,
            item=item,
            text_id=text.id,
            title=text.title,
            body=text.body,
            entities=[] if text.annotator else entity_records(text.entities),
            has_gold=_is_gold(text),
            gold=[] if text.annotator else mention_records(text.mentions),
            **{name: getattr(text, name) for name in _DETAILS},
        )
        for text, item in zip(texts, items, strict=True)
    )
    with_gold = Item.objects.filter(pk__in=[document.item_id for document in documents if document.has_gold])
    handout.set_open(project.pool, with_gold, False)
    texts_added.send(Document, project=project, documents=documents)
    return {document.text_id: document for document in documents}


def _complete(document: Document, text: Text, imported: Imported) -> bool:
    """Fill in what a known text lacks, and name what the file has otherwise. True if anything was filled in."""
    for name in ("title", "subdomain", "split", "language"):
        stored, given = getattr(document, name), getattr(text, name)
        if stored and given and stored != given:
            cause = f"its {name} stays “{stored}”, though the file has “{given}”; change it on the text’s page"
            imported.problems.append(_problem(text, cause, skipped=False))
    lacking = [name for name in _DETAILS if getattr(text, name) and not getattr(document, name)]
    for name in lacking:
        setattr(document, name, getattr(text, name))
    document.save(update_fields=lacking)
    imported.completed += bool(lacking)
    return bool(lacking)


def _add_annotation(project: Project, document: Document, text: Text, annotator: User, imported: Imported) -> None:
    if earlier := document.assignments.filter(annotator=annotator).exclude(place=None).first():
        if earlier.finished_at and earlier.as_text().mentions == text.mentions:
            imported.known += 1
        else:
            state = "other marks on it" if earlier.finished_at else "opened or skipped it"
            cause = f"{text.annotator} has {state} here; to use the file’s marks, delete theirs on the text’s page"
            imported.problems.append(_problem(text, f"{cause} and import again"))
        return
    if project.pool.places.filter(holder=annotator.pk, group=document.text_id).exists():
        imported.problems.append(_problem(text, f"{text.annotator} has seen its gold in practice, so cannot mark it"))
        return
    Assignment.objects.create(
        project=project,
        document=document,
        annotator=annotator,
        place=handout.record(document.item, annotator.pk),
        mentions=mention_records(text.mentions),
        entities=entity_records(text.entities),
        suggested=text.suggested or any(mention.origin != "manual" for mention in text.mentions),
        finished_at=timezone.now(),
    )
    update_queue(document)
    imported.annotations += 1


def _annotator(project: Project, name: str) -> User:
    """Whoever has that name in the project, even if they have left, or else an account that nobody can sign in to."""
    is_member = Exists(project.members.filter(user=OuterRef("pk")))
    people = User.objects.filter(is_member | Exists(project.pool.places.filter(holder=OuterRef("pk"))))
    return find_account(name, people) or stand_in(project, name)
