"""Join shared links to a media list, count them by group, and rank the media by who cites them."""

import io
import sys
from pathlib import Path

import linkweave as lw

DATA = Path(__file__).parent / "data"

# polars draws tables with characters that some encodings lack, such as that of a pipe on Windows.
if isinstance(sys.stdout, io.TextIOWrapper):
    sys.stdout.reconfigure(encoding="utf-8")

media = lw.Matcher(DATA / "medias.csv", prefix="homepage", id="media")

shared = lw.url_join(DATA / "shared_links.csv", media)
print("Shared links, by the politics of the media:")
print(shared["politics"].value_counts(sort=True))

network = lw.Graph.from_links(DATA / "page_links.csv").group_by(media)
print("The media, by PageRank over the links between their pages:")
print(network.pagerank(weighted=True, top=5))
