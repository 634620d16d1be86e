"""firth effects, contrast, shift, methods and tables"""

import typer

commands = typer.Typer()
