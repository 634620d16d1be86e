"""firth convert"""

import typer

commands = typer.Typer()
