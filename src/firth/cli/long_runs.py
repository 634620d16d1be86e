"""The flags that keep a long fit safe."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

import typer

from firth.cli import interrupts
from firth.errors import SettingError

_PANEL = "Long runs"


@dataclass(frozen=True)
class LongRun:
    checkpoint_every: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            min=0,
            help="How often to write OUTPUT.checkpoint. By default 300.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    resume: Annotated[
        bool, typer.Option("--resume", metavar="", help="Go on from OUTPUT.checkpoint.", rich_help_panel=_PANEL)
    ] = False

    @contextmanager
    def writing(self, output: str | None) -> Iterator[None]:
        """Fit and save in this block. The checkpoint stays until the output is whole."""
        if output is None:
            if self.resume or self.checkpoint_every is not None:
                raise SettingError("A checkpoint is kept beside the output, so add: -o model.firth")
            yield
            return
        from firth import checkpoints

        with (
            checkpoints(f"{output}.checkpoint", self.checkpoint_every, resume=self.resume) as kept,
            interrupts.postponed_by(kept.stop_after_pass),
        ):
            yield
