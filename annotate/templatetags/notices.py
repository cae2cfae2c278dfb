from django import template

from annotate.base.addresses import link_caution
from annotate.workbench.practice import practice_shortfall

register = template.Library()
register.filter(link_caution)
register.filter(practice_shortfall)
