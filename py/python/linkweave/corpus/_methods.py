"""The parts of `Corpus`, put together."""

from linkweave.corpus._crawling import Crawling
from linkweave.corpus._editing import Editing
from linkweave.corpus._past import Dating
from linkweave.corpus._tagging import Tagging
from linkweave.corpus._warc import WarcSource
from linkweave.corpus._words import Words


class BaseCorpus(Editing, Tagging, Crawling, WarcSource, Words, Dating):
    """A corpus that can be read and edited, which is all that the explorer needs. `Corpus` adds the explorer."""
