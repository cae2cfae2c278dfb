"""A study in the API. Its settings are checked by the services, as those of a file are."""

from typing import Any

from django.db.models import JSONField
from rest_framework import serializers

from annotate.base.accounts.links import public_url
from experiments.kinds import KINDS, kind_of
from experiments.models import Study
from experiments.studies.platforms import entry_link
from experiments.studies.settings import COMMON, declared_by_kinds


class UploadedPassageSerializer(serializers.Serializer[None]):
    """A row of the table of stimuli, with any other of its columns."""

    item = serializers.CharField()
    system = serializers.CharField(required=False)
    text = serializers.CharField()
    source = serializers.CharField(required=False)  # type: ignore[assignment]


class StudySerializer(serializers.ModelSerializer[Study]):
    state = serializers.CharField(read_only=True, help_text="draft, open, paused or closed")
    link = serializers.SerializerMethodField(help_text="Where participants enter.")
    items = serializers.IntegerField(source="item_count", read_only=True)
    places = serializers.IntegerField(read_only=True, help_text="One for each answer to an item, or for each list.")
    counted = serializers.IntegerField(read_only=True, help_text="The study is full when this reaches `places`.")
    simulated = serializers.BooleanField(read_only=True)
    participants = serializers.IntegerField(source="wanted_participants", required=False)
    passages = UploadedPassageSerializer(many=True, required=False, write_only=True)

    class Meta:
        model = Study
        fields = ["slug", "state", "link", "items", "places", "counted", "simulated", *COMMON, "passages"]

    def get_fields(self) -> dict[str, Any]:
        """One schema serves every kind, so it lists the settings of them all as optional."""
        fields = super().get_fields() | {"kind": serializers.ChoiceField(list(KINDS))}
        fields |= {
            key: each.api_field(required=False) for key, each in COMMON.items() if isinstance(each.field, JSONField)
        }
        for key, setting in declared_by_kinds().items():
            fields[key] = setting.api_field(required=False)
        return fields

    def to_representation(self, study: Study) -> dict[str, Any]:
        own = {key: setting.read(study) for key, setting in kind_of(study).settings().items()}
        common = {key: value for key, value in super().to_representation(study).items() if key in self.Meta.fields}
        return common | own

    def get_link(self, study: Study) -> str:
        return entry_link(study, public_url(self.context["request"], "/"))
