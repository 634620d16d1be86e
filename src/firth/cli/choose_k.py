"""firth choose-k"""

import typer

commands = typer.Typer()
