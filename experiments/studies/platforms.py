"""The platforms that a study recruits through, and the ways in from each and back to it."""

import re
from typing import NamedTuple
from urllib.parse import parse_qs, quote, urlsplit

from django.urls import reverse

from experiments.models import Study

Recruitment = Study.Recruitment

_ID_PARAMETERS: dict[str, str] = {Recruitment.PROLIFIC: "PROLIFIC_PID", Recruitment.SONA: "survey_code"}
_PLACEHOLDERS: dict[str, str] = {Recruitment.PROLIFIC: "{{%PROLIFIC_PID%}}", Recruitment.SONA: "%SURVEY_CODE%"}
# SONA's own page writes the place for the ID as XXXX, or leaves it empty.
PLACE_OF_THE_ID = re.compile(r"\{id\}|%SURVEY_CODE%|(?<==)XXXX(?=&|$)|(?<=survey_code=)(?=&|$)")
_PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete?cc={code}"
# This rejects a placeholder that the platform did not fill in, or many people would share one ID.
_ID = re.compile(r"[^\s{}%\x00-\x1f]{1,200}")


class Ending(NamedTuple):
    code: str = ""
    url: str = ""


def usable_id(given: str) -> str:
    return given.strip() if _ID.fullmatch(given.strip()) else ""


def ending_of(study: Study, outcome: str, platform_id: str) -> Ending:
    """The code to show and the address to return to. Only those who completed get `on_completed`."""
    fallbacks = {"closed": study.on_full, "ineligible": study.on_screened_out}
    setting = getattr(study, f"on_{outcome}", "") or fallbacks.get(outcome, "")
    if "://" in setting:
        url = PLACE_OF_THE_ID.sub(quote(platform_id, safe=""), setting)
        return Ending(parse_qs(urlsplit(url).query).get("cc", [""])[0], url)
    returns = setting and study.recruitment == Recruitment.PROLIFIC
    return Ending(setting, _PROLIFIC_RETURN.format(code=quote(setting)) if returns else "")


def id_parameter(study: Study) -> str:
    """Blank if participants are anonymous."""
    return study.id_parameter or _ID_PARAMETERS.get(study.recruitment, "")


def platform_name(study: Study) -> str:
    return "" if study.recruitment == Recruitment.LINK else Recruitment(study.recruitment).label


def ending_problem(study: Study) -> str:
    """Why those who complete could not be rewarded, if that is so."""
    ending = study.on_completed
    if study.recruitment == Recruitment.PROLIFIC and not ending:
        return "enter Prolific’s completion code, or nobody could be paid"
    if study.recruitment == Recruitment.SONA and not ("://" in ending and PLACE_OF_THE_ID.search(ending)):
        return "enter SONA’s client-side completion URL, ending in survey_code=XXXX, or nobody would get credit"
    return ""


def entry_link(study: Study, site: str) -> str:
    """What to give the platform, which fills in each participant's ID."""
    link = site.rstrip("/") + reverse("study-entry", args=[study.slug])
    parameter = id_parameter(study)
    return f"{link}?{parameter}={_PLACEHOLDERS.get(study.recruitment, '')}" if parameter else link
