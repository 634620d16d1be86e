"""firth name, hide, merge and undo"""

import typer

commands = typer.Typer()
