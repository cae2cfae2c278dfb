from django.forms.renderers import TemplatesSetting


class Renderer(TemplatesSetting):
    """Makes `{{ form }}` and `{{ form.field.as_field_group }}` look the same on every page."""

    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"
