"""The language models that the operator offers, for systems and judges alike.

A request goes only to an address from the operator's settings, and the key comes from there too.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django import forms
from django.conf import settings

from annotate.base.batching import batches
from annotate.base.forms import errors_on
from annotate.models import Project
from experiments.models import ChatReply
from reg_core.chat import Chat, Reply, Request, Server, UnusableReplies
from reg_core.errors import InputError
from reg_core.limits import MAX_NAME_LENGTH
from reg_core.wording import count


class OfferedServer(NamedTuple):
    server: Server
    models: Sequence[str]  # empty if researchers may name any
    parallel: int  # the most requests at once in a run


class PlannedRequests(NamedTuple):
    """What a run would send."""

    server: str
    total: int
    new: int  # those that have no usable reply yet
    words: int  # in all the prompts
    example: Request | None
    unusable: UnusableReplies  # what some of the new ones got before
    keys: set[str]  # of all the requests, in the store of replies


def offered_servers() -> dict[str, OfferedServer]:
    return {
        name: OfferedServer(
            Server(each["url"], each["key"], name, "whoever runs regweb sets it in REGWEB_LLM_SERVERS"),
            each["models"],
            each["parallel"],
        )
        for name, each in settings.LLM_SERVERS.items()
    }


def find_server(url: str, model: str) -> OfferedServer:
    offered = next((each for each in offered_servers().values() if each.server.url == url), None)
    if offered is None:
        raise InputError("this language model’s server is not one that this regweb offers; add the model anew")
    if offered.models and model not in offered.models:
        raise InputError(f"{offered.server} does not offer “{model}”; it offers {', '.join(offered.models)}")
    return offered


class ServerForm(forms.Form):
    """Picks one of the operator's servers, and a model on it. `cleaned_data` gains the server's `url`."""

    server = forms.ChoiceField(choices=lambda: {name: name for name in offered_servers()})
    model = forms.CharField(max_length=MAX_NAME_LENGTH, help_text="Its name, exactly as the server knows it.")

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.servers = offered_servers()
        if self.servers and all(each.models for each in self.servers.values()):
            models = {name: {model: model for model in each.models} for name, each in self.servers.items()}
            self.fields["model"] = forms.ChoiceField(choices=models)

    def clean(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        if "server" in chosen and "model" in chosen:
            chosen["url"] = self.servers[chosen["server"]].server.url
            with errors_on(self, "model"):
                find_server(chosen["url"], chosen["model"])
        return chosen


def chat_for(project: Project, url: str, model: str, parallel: int) -> Chat:
    offered = find_server(url, model)
    return Chat(offered.server, _StoredReplies(project), min(parallel, offered.parallel))


def plan_of(chat: Chat, parts: Iterable[Sequence[Request]]) -> PlannedRequests:
    """Count the requests without sending any, so that a web process can call this."""
    total = new = words = 0
    example, unusable, keys = None, UnusableReplies(), set[str]()
    for requests in parts:
        total += len(requests)
        keys.update(request.key(chat.server.url) for request in requests)
        for request, earlier in chat.unanswered(requests):
            new += 1
            if earlier:
                unusable.add(request.failure_of(earlier), earlier)
        words += sum(request.word_count for request in requests)
        example = example or next(iter(requests), None)
    return PlannedRequests(chat.server.name, total, new, words, example, unusable, keys)


def forget_replies(project: Project, plan: PlannedRequests) -> str:
    """Delete the stored replies to the plan's requests, and say how many there were."""
    stored = ChatReply.objects.filter(project=project)
    deleted = sum(stored.filter(key__in=batch).delete()[0] for batch in batches(plan.keys))
    return f"Forgot the stored replies to {count(deleted, 'request')}. Earlier results stay until a run replaces them."


class _StoredReplies:
    def __init__(self, project: Project) -> None:
        self._project = project

    def find(self, keys: Iterable[str]) -> dict[str, Reply]:
        stored = ChatReply.objects.filter(project=self._project).values_list("key", "content")
        return {key: Reply.from_json(reply) for batch in batches(keys) for key, reply in stored.filter(key__in=batch)}

    def keep(self, key: str, reply: Reply) -> None:
        row = ChatReply(project=self._project, key=key, content=reply.to_json())
        ChatReply.objects.bulk_create(
            [row], update_conflicts=True, unique_fields=["project", "key"], update_fields=["content"]
        )
