"""firth intrusion"""

import typer

commands = typer.Typer()
