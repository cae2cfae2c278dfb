"""ProfileREG: Cao and Cheung (2019), "Referring Expression Generation Using Entity Profiles"."""

from reg_core.neural.profilereg.system import ProfileREG

__all__ = ["ProfileREG"]
