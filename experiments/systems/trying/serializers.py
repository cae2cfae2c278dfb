from rest_framework import serializers

from annotate.base.api.marks import MarksField
from annotate.models import Job
from experiments.systems.trying.jobs import MAX_CONTEXT_LENGTH
from reg_core import limits
from reg_core.corpus import GENDERS, ROLES
from reg_core.roles import SUBJECT


def _optional(limit: int, help_text: str = "") -> serializers.CharField:
    return serializers.CharField(default="", allow_blank=True, max_length=limit, help_text=help_text or None)


def _gender() -> serializers.ChoiceField:
    help_text = "Without it, a pronoun needs marked ones or a subdomain that settles it."
    return serializers.ChoiceField(GENDERS, required=False, help_text=help_text)


class TypedSlotSerializer(serializers.Serializer[None]):
    name = serializers.CharField(max_length=limits.MAX_NAME_LENGTH, help_text="The entity’s name.")
    profile = _optional(MAX_CONTEXT_LENGTH)
    before = _optional(MAX_CONTEXT_LENGTH, "The text before the reference, with earlier references as the name.")
    after = _optional(MAX_CONTEXT_LENGTH)
    role = serializers.ChoiceField(ROLES, default=SUBJECT)
    language = _optional(limits.MAX_NAME_LENGTH, "A tag such as de. By default, English.")
    subdomain = _optional(limits.MAX_NAME_LENGTH)
    gender = _gender()


class TypedTextSerializer(serializers.Serializer[None]):
    title = serializers.CharField(max_length=limits.MAX_NAME_LENGTH, help_text="The subject’s name.")
    body = serializers.CharField(max_length=limits.MAX_TEXT_LENGTH, trim_whitespace=False)
    mentions = MarksField(required=False, help_text="Without marks, the repeats of the title are rewritten.")
    profile = _optional(MAX_CONTEXT_LENGTH)
    subdomain = _optional(limits.MAX_NAME_LENGTH)
    gender = _gender()
    language = _optional(limits.MAX_NAME_LENGTH, "A tag such as de. By default, English.")
    seed = serializers.IntegerField(
        min_value=0, max_value=2**32 - 1, required=False, help_text="Draws each reference by its probability."
    )


class CandidateSerializer(serializers.Serializer[None]):
    expression = serializers.CharField(allow_blank=True)
    probability = serializers.FloatField()


class SwitchedTokenSerializer(serializers.Serializer[None]):
    token = serializers.CharField()
    copy = serializers.FloatField()
    pro = serializers.FloatField()
    gen = serializers.FloatField()


class _ChoiceSerializer(serializers.Serializer[None]):
    expression = serializers.CharField(allow_blank=True, help_text="Empty for a non-realised reference.")
    type = serializers.CharField()
    candidates = CandidateSerializer(many=True, help_text="Likeliest first.")


class PredictedSerializer(_ChoiceSerializer):
    tokens = SwitchedTokenSerializer(many=True, help_text="ProfileREG’s switch at each token.")
    notes = serializers.ListField(child=serializers.CharField(), default=list)


class RewrittenReferenceSerializer(_ChoiceSerializer):
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    role = serializers.ChoiceField(ROLES)
    original = serializers.CharField(allow_blank=True)


class RewrittenSerializer(serializers.Serializer[None]):
    body = serializers.CharField()
    references = RewrittenReferenceSerializer(many=True)
    notes = serializers.ListField(child=serializers.CharField(), default=list)


class _JobSerializer(serializers.Serializer[Job]):
    id = serializers.IntegerField()
    state = serializers.CharField(help_text="queued, running, done, failed or stopped.")
    detail = serializers.CharField(source="summary", allow_blank=True, help_text="Why it failed, if it did.")


class PredictionSerializer(_JobSerializer):
    result = PredictedSerializer(allow_null=True)


class RewriteSerializer(_JobSerializer):
    result = RewrittenSerializer(allow_null=True)
