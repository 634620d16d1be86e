"""firth explore"""

import typer

commands = typer.Typer()
