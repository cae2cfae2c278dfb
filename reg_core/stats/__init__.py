"""Human judgements as reports. A name loads pandas and SciPy only when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reg_core.stats.marks import disagreement

if TYPE_CHECKING:
    from reg_core.stats.analyses.agreement import agreement_report as agreement_report
    from reg_core.stats.analyses.choices import choice_distribution as choice_distribution
    from reg_core.stats.analyses.choices import choice_report as choice_report
    from reg_core.stats.analyses.comparison import comparison_report as comparison_report
    from reg_core.stats.analyses.continuation import continuation_report as continuation_report
    from reg_core.stats.analyses.effects import effects_report as effects_report
    from reg_core.stats.analyses.files import agreement_file_report as agreement_file_report
    from reg_core.stats.analyses.files import effects_file_report as effects_file_report
    from reg_core.stats.analyses.files import judge_file_report as judge_file_report
    from reg_core.stats.analyses.files import preference_file_report as preference_file_report
    from reg_core.stats.analyses.files import rating_file_report as rating_file_report
    from reg_core.stats.analyses.identification import identification_report as identification_report
    from reg_core.stats.analyses.judges import judge_report as judge_report
    from reg_core.stats.analyses.preferences import preference_report as preference_report
    from reg_core.stats.analyses.production import production_report as production_report
    from reg_core.stats.analyses.ratings import rating_report as rating_report
    from reg_core.stats.analyses.spans import span_report as span_report

_MODULES = {
    "agreement_file_report": "files",
    "agreement_report": "agreement",
    "choice_distribution": "choices",
    "choice_report": "choices",
    "comparison_report": "comparison",
    "continuation_report": "continuation",
    "effects_file_report": "files",
    "effects_report": "effects",
    "identification_report": "identification",
    "judge_file_report": "files",
    "judge_report": "judges",
    "preference_file_report": "files",
    "preference_report": "preferences",
    "production_report": "production",
    "rating_file_report": "files",
    "rating_report": "ratings",
    "span_report": "spans",
}
__all__ = ["disagreement"]
__all__ += sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.analyses.{_MODULES[name]}"), name)
