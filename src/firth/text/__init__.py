"""From files and texts to a Corpus: readers, the tokenizer, the vocabulary and phrases."""

from firth.text.conversion import as_corpus, read
from firth.text.corpus import Corpus
from firth.text.lexicon import Lexicon

__all__ = ["Corpus", "Lexicon", "as_corpus", "read"]
