"""The corpus's messages, for someone who has buttons in place of calls."""

import re

#: Advice on what to call, and what a screen says in its place.
REWORDINGS = [
    (r"; see jobs\(\)", ""),
    (r": if they are one, merge\(\d+, into=\d+\)", ". If they are one site, merge them"),
    (r", so merge\(\d+, into=\d+\)", ", so merge them"),
    (r"see pages\(\), and retry\(\d*\)", "look at its pages, and retry"),
    (r"\b(redo|retry)\(\)", r"\1"),
    (r"until undo\(job=…\) takes that back", "until the crawl is undone"),
    (r"; captures\(url\) shows a page's dates", ""),
    (r'; status="all" shows them', ""),
    (r': add some, or give status="all"', ""),
    (r"; repeats=True shows them", ""),
    (r"GEXF and GraphML are for Graph.read", "this file is a network"),
    (r"skipped for being crawled already", "skipped for being under way"),
    (r"; use untag to take one off", ""),
]


def for_the_screen(message: str) -> str:
    for advice, replacement in REWORDINGS:
        message = re.sub(advice, replacement, message)
    return message
