"""firth effects, contrast, shift, methods and tables"""

import typer

from firth.cli import study_effects, study_paper, study_shift
from firth.cli.model_options import TAKES_MODEL_OPTIONS

commands = typer.Typer()
commands.command()(study_effects.effects)
commands.command()(study_effects.contrast)
commands.command(context_settings=TAKES_MODEL_OPTIONS)(study_shift.shift)
commands.command()(study_paper.methods)
commands.command()(study_paper.tables)
