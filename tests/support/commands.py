from typer.testing import CliRunner

from regweb.cli import app


def regweb(*arguments, status=0):
    """Run the command in this process. A refusal is raised as its `InputError`."""
    result = CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result
