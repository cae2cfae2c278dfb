"""The way in from a recruitment platform, and the way back."""

import re
from typing import NamedTuple
from urllib.parse import parse_qs, quote, urlsplit

from django.urls import reverse

from experiments.models import Study

Recruitment = Study.Recruitment

_ID_PARAMETERS: dict[str, str] = {Recruitment.PROLIFIC: "PROLIFIC_PID", Recruitment.SONA: "survey_code"}
_PLACEHOLDERS: dict[str, str] = {Recruitment.PROLIFIC: "{{%PROLIFIC_PID%}}", Recruitment.SONA: "%SURVEY_CODE%"}
_PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete?cc={code}"
# SONA's own page writes the place for the ID as XXXX.
_PLACE_OF_THE_ID = re.compile(r"\{id\}|%SURVEY_CODE%|(?<==)XXXX(?=&|$)")
# It leaves out a placeholder that the platform did not fill in, which many people would otherwise share.
_ID = re.compile(r"[^\s{}%\x00-\x1f]{1,200}")


class Ending(NamedTuple):
    code: str = ""
    url: str = ""


def id_parameter(study: Study) -> str:
    """Blank if participants are anonymous."""
    return study.id_parameter or _ID_PARAMETERS.get(study.recruitment, "")


def platform_name(study: Study) -> str:
    return "" if study.recruitment == Recruitment.LINK else Recruitment(study.recruitment).label


def usable_id(given: str) -> str:
    return given.strip() if _ID.fullmatch(given.strip()) else ""


def entry_link(study: Study, site: str) -> str:
    """What to give the platform, which fills in each participant's ID."""
    link = site.rstrip("/") + reverse("study-entry", args=[study.slug])
    parameter = id_parameter(study)
    return f"{link}?{parameter}={_PLACEHOLDERS.get(study.recruitment, '')}" if parameter else link


def ending_of(study: Study, outcome: str, platform_id: str) -> Ending:
    """The code to show and the address to return to. An outcome is a participant's, or `no_consent`."""
    setting = getattr(study, f"on_{outcome}") or (study.on_completed if outcome == "failed_attention" else "")
    if "://" in setting:
        url = _PLACE_OF_THE_ID.sub(quote(platform_id, safe=""), setting)
        return Ending(parse_qs(urlsplit(url).query).get("cc", [""])[0], url)
    returns = setting and study.recruitment == Recruitment.PROLIFIC
    return Ending(setting, _PROLIFIC_RETURN.format(code=quote(setting)) if returns else "")
