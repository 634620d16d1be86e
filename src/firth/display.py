"""How models, corpora and vectors show themselves in a notebook."""

from typing import Any


class Displayed:
    """Shown as HTML by Jupyter and its like. List it before scikit-learn's classes, which have a display of theirs."""

    def _repr_html_(self) -> str:
        # The one import that goes up through the layers.
        from firth.plot.notebook import html

        return html(self)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}
