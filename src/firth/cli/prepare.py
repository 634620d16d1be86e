"""firth prepare"""

import typer

commands = typer.Typer()
