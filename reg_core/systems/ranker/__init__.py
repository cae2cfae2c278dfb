"""The ranker: it lists candidate expressions for a slot, and learns to pick one."""

from reg_core.systems.ranker.system import Ranker

__all__ = ["Ranker"]
