"""The actions of `linkweave corpus`, each with its help and its arguments.

An action calls the method of `Corpus` that has its name. Its arguments are stored under that method's names for them.
"""

import argparse
from functools import partial
from typing import NamedTuple

from linkweave import _defaults
from linkweave.commands import _corpus_arguments as shared
from linkweave.commands import _crawler, _inputs, _options
from linkweave.commands._corpus_arguments import Argument, argument


class Action(NamedTuple):
    about: str
    #: The arguments of an example, after the file of the corpus.
    example: str
    arguments: list[Argument]


EDITING = {
    "propose": Action(
        "Show the entities that add would make, without changing the corpus.",
        "sites.csv -o proposal.csv",
        [*shared.NEW_ENTITIES, _inputs.add_reading],
    ),
    "add": Action(
        "Add an entity to the corpus for each URL.",
        "sites.csv --tags Country",
        [
            *shared.NEW_ENTITIES,
            argument(
                "--tags",
                type=_options.names,
                metavar="COLUMNS",
                help="keep these columns of the file as categories of tags, with commas between them (default: none)",
            ),
            _inputs.add_reading,
        ],
    ),
    "set-status": Action(
        "Decide whether some entities belong in the study.",
        "12 15 OUT",
        [shared.ENTITIES, argument("status", help="the new status: IN, UNDECIDED or OUT")],
    ),
    "rename": Action(
        "Give an entity another name.", 'lemonde.fr "Le Monde"', [shared.ENTITY, argument("name", help="the new name")]
    ),
    "merge": Action(
        "Merge several entities into one.",
        "15 16 --into 12",
        [
            shared.ENTITIES,
            argument("--into", metavar="ENTITY", help="the entity that remains (default: the first one)"),
        ],
    ),
    "add-prefix": Action(
        "Give an entity one more prefix.", "nasa.gov twitter.com/nasa", [shared.ENTITY, shared.PREFIX]
    ),
    "remove-prefix": Action(
        "Take a prefix away from its entity. An entity with no prefix left is removed.",
        "twitter.com/nasa",
        [shared.PREFIX],
    ),
    "move-prefix": Action(
        "Replace a prefix by another, to make an entity wider or narrower.",
        "earth.nasa.gov nasa.gov",
        [
            argument("old", help="the prefix that the entity has now"),
            argument("new", help="the prefix that replaces it"),
        ],
    ),
    "add-start-page": Action(
        "Add a page from which the crawls of an entity start.", "12 https://nasa.gov/news", [shared.ENTITY, shared.PAGE]
    ),
    "remove-start-page": Action(
        "Remove one of an entity's start pages.", "12 https://nasa.gov/news", [shared.ENTITY, shared.PAGE]
    ),
    "add-rule": Action(
        "Set how the pages under a prefix are grouped into DISCOVERED entities.",
        "blogs.example path-1",
        [
            argument("prefix", help="the prefix under which the rule holds; write '*' for the default rule"),
            argument("boundary", help="how much of a URL defines its entity: auto, domain, subdomain, path-N or page"),
        ],
    ),
    "remove-rule": Action(
        "Remove a rule, and the entities that it made and that you have not edited.", "blogs.example", [shared.PREFIX]
    ),
    "import-hyphe": Action(
        "Import entities and their links from an export of Hyphe or of linkweave.",
        "entities.csv network.gexf",
        [
            argument("entities", help="the exported entities, as a CSV or a JSON file"),
            argument("network", nargs="?", help="the exported network, as GEXF or GraphML (default: import no links)"),
            _inputs.add_reading,
        ],
    ),
    "undo": Action(
        "Take back the last edit, or take back a crawl.",
        "--step last",
        [
            shared.job("take back what this job found", default="take back the last edit"),
            argument(
                "--step",
                type=shared.step_or_last,
                metavar="N",
                help="take back the crawl that has this number in the history; write last for the last edit or crawl "
                "(default: the last edit)",
            ),
        ],
    ),
    "redo": Action(
        "Bring back an edit or a crawl that was undone.",
        "--step 4",
        [
            argument(
                "--step",
                type=_options.count,
                metavar="N",
                help="the number of the step in the history (default: the step that was undone last)",
            )
        ],
    ),
}

TAGGING = {
    "tag": Action(
        "Tag some entities.",
        "12 15 France -c Country",
        [
            shared.ENTITIES,
            argument("value", help="the tag"),
            shared.category("the category of the tag (default: none, so it is a free tag)"),
        ],
    ),
    "untag": Action(
        "Remove tags from some entities.",
        "12 15 -c Country",
        [
            shared.ENTITIES,
            argument("--value", help="the tag to remove (default: all free tags, or any value in the category)"),
            shared.category("the category whose value is removed (default: remove free tags)"),
        ],
    ),
    "tag-by-tld": Action(
        "Tag entities with the ending of their domain, such as edu or gov.au.",
        "-c Ending",
        [shared.IN_ENTITIES, shared.category("the category in which to put the endings (default: TLD)")],
    ),
    "recode": Action(
        "Fill one category of tags from the values of another.",
        "TLD Country edu=US gov=US fr=France --default other",
        [
            argument("category", help="the category to read"),
            argument("into", help="the category to fill"),
            argument("mapping", nargs="+", metavar="OLD=NEW", help="an old value, and the new value that it gives"),
            argument(
                "--default",
                metavar="NEW",
                help="the new value for all other entities (default: those entities do not change)",
            ),
        ],
    ),
    "set-tags": Action(
        "Tag many entities at once, from a table such as a coding sheet.",
        "codes.xlsx --columns Country,Kind",
        [
            argument("table", help="a table with a row for each entity, and a column for each category"),
            argument(
                "--id",
                metavar="COLUMN",
                help="the column that says which entity a row is about (default: id, or a column of URLs, or name)",
            ),
            argument(
                "--columns",
                type=_options.names,
                help="the columns to take as categories, with commas between them "
                "(default: all but the standard columns of an export)",
            ),
            _inputs.add_reading,
        ],
    ),
}

CRAWLING = {
    "check": Action(
        "Test the start pages of some entities, or ask an archive in which years it captured them.",
        "-o checks.csv",
        [shared.IN_ENTITIES, *shared.CRAWLER],
    ),
    "crawl": Action(
        "Crawl some entities, and store their pages and links.",
        "--depth 2",
        [
            shared.IN_ENTITIES,
            argument("--refresh", action="store_true", help="also fetch the pages that are already stored"),
            *shared.CONTENT_TO_KEEP,
            shared.WARC,
            *shared.CRAWLER,
        ],
    ),
    "retry": Action(
        "Run jobs again, to fetch the pages that they did not get.",
        "--delay 5",
        [
            shared.optional_entities("those whose jobs failed or did not finish"),
            shared.job("run this job again", default="the jobs that failed or did not finish"),
            argument(
                "--warc",
                type=_options.writable,
                metavar="FILE",
                help="add every response to this WARC file (default: as in the job)",
            ),
            partial(_crawler.add_crawling, inherited="as in the job"),
            partial(_crawler.add_web_archive, inherited="as in the job"),
        ],
    ),
    "cancel": Action(
        "Stop jobs that are running.",
        "--job 3",
        [shared.optional_entities("all"), shared.job("stop only this job", default="all jobs")],
    ),
    "add-page": Action(
        "Add a page that you saved by hand.",
        "https://example.org/about about.html --at 2024-06-30",
        [
            shared.PAGE,
            argument("html", metavar="FILE", help="the saved file"),
            argument("--at", metavar="DATE", help="the date on which you saved the page (default: now)"),
        ],
    ),
    "add-warc": Action(
        "Add the pages in WARC, ARC, WAT or WACZ files.",
        "crawl/*.warc.gz --status IN",
        [
            argument("paths", nargs="+", metavar="ARCHIVE", help=_inputs.ARCHIVES_HELP),
            argument(
                "--scope",
                action="append",
                metavar="PREFIX",
                help="add only the pages under this prefix; can be repeated, or can be one file of prefixes "
                "(default: all pages)",
            ),
            argument(
                "--status",
                type=_options.names,
                help="add only the pages of the entities that have this status, such as IN (default: all pages)",
            ),
            shared.ONLY_ENTITY,
            *shared.CONTENT_TO_KEEP,
            argument("--max-bytes", type=_options.count, metavar="N", help=_crawler.limit_help("max_bytes")),
        ],
    ),
}

READING = {
    "overview": Action("Count the entities, the pages, the links and the jobs.", "--at 2024-06-30", shared.DATES),
    "entities": Action(
        "List the entities, with their degrees and their tags.",
        "--status discovered --limit 50",
        [
            shared.STATUS,
            argument(
                "--search",
                metavar="TEXT",
                help="include only the entities that have this text in their name, a prefix or a start page "
                "(default: no such filter)",
            ),
            shared.TAG,
            argument(
                "--untagged",
                action="append",
                metavar="CATEGORY",
                help="include only the entities that have no value in this category; can be repeated "
                "(default: no such filter)",
            ),
            argument(
                "--crawled",
                action=argparse.BooleanOptionalAction,
                help="include only the entities of which a page was read, or only the others (default: both)",
            ),
            *shared.ROW_RANGE,
            *shared.DATES,
        ],
    ),
    "pages": Action(
        "List the known pages, the most cited first.",
        "nasa.gov --crawled -o pages.csv",
        [
            shared.optional_entities("all", name="id"),
            argument(
                "--crawled",
                action=argparse.BooleanOptionalAction,
                help="include only the pages that were read, or only the others (default: both)",
            ),
            argument(
                "--search",
                metavar="TEXT",
                help="include only the pages that have this text in their URL (default: any URL)",
            ),
            argument(
                "--text",
                action=argparse.BooleanOptionalAction,
                help="whether to fill the column text (default: fill it)",
            ),
            argument("--html", action="store_true", help="fill the column html, for the pages whose HTML was kept"),
            *shared.ROW_RANGE,
            *shared.DATES,
        ],
    ),
    "captures": Action(
        "List every copy of a page that the corpus has, the oldest first.",
        "https://nasa.gov/news",
        [shared.PAGE, *shared.DATES],
    ),
    "links": Action(
        "List the links between pages, with their text.",
        "--target nasa.gov --place content",
        [
            argument("--source", metavar="ENTITY", help="include only the links from this entity (default: from any)"),
            argument("--target", metavar="ENTITY", help="include only the links to this entity (default: to any)"),
            argument(
                "--place",
                choices=["content", "navigation"],
                help="include only the links in the content, or only those in menus and footers (default: both)",
            ),
            *shared.ROW_RANGE,
            *shared.DATES,
        ],
    ),
    "jobs": Action("List the jobs. A job is one crawl of one entity.", "-o jobs.csv", shared.DATES),
    "rules": Action("List the rules by which pages are grouped into DISCOVERED entities.", "", []),
    "history": Action("List every edit and every crawl, the oldest first.", "", []),
    "export": Action(
        "Save the entities or their network in a file.",
        "network.gexf",
        [
            argument(
                "path",
                metavar="FILE",
                help="a .csv, .tsv or .json file for the entities, or a .gexf or .graphml file for the network",
            ),
            shared.STATUS,
            *shared.DATES,
        ],
    ),
}

QUERY_HELP = (
    "the words that a page must all have. Write remov* for any ending, dam OR weir for either word, and -word to "
    "leave out the pages that have the word. A phrase needs two kinds of quotes, because the shell removes the "
    """outer ones: '"sea level"'"""
)
QUESTIONS = {
    "search": Action(
        "Find the pages that have all the words of a query, the best match first.",
        """'"sea level" rise' -glacier""",
        [
            argument("query", nargs="+", help=QUERY_HELP),
            *shared.TEXT_FILTERS,
            shared.REPEATS,
            *shared.ROW_RANGE,
            argument(
                "--snippets",
                type=int,
                metavar="N",
                help=f"how many of the first rows get a snippet (default: {_defaults.SNIPPETS})",
            ),
            *shared.DATES,
        ],
    ),
    "passages": Action(
        "Find the sentences that have a term, together with the sentences around them.",
        'salmon "fish ladder" --context 1 -o passages.csv',
        [
            *shared.TERMS,
            argument(
                "--context",
                type=int,
                metavar="N",
                help=f"how many sentences to keep on each side of a term's sentence (default: {_defaults.CONTEXT})",
            ),
            *shared.TEXT_FILTERS,
            shared.REPEATS,
            *shared.DATES,
        ],
    ),
    "mentions": Action(
        "Count how many pages of each entity have each term.",
        "salmon jobs",
        [
            *shared.TERMS,
            argument(
                "--by-area",
                action="store_true",
                help="write a column for each area of the file of terms, instead of one for each term",
            ),
            *shared.TEXT_FILTERS,
            shared.REPEATS,
            *shared.DATES,
        ],
    ),
    "changes": Action(
        "Find the pages, the links and the ranks that changed between two dates.",
        "2024-06-30 --table links --plot changes.png",
        [
            argument("before", metavar="DATE", help="the first date; a day means the end of that day"),
            argument("after", nargs="?", metavar="LATER", help="the second date (default: now)"),
            argument(
                "--table",
                dest="part",
                choices=["pages", "links", "entities"],
                help="which table of changes to write (default: pages)",
            ),
            argument(
                "--plot",
                type=_options.writable,
                metavar="FILE",
                help="draw the network at both dates, and save the picture in this file (default: no picture)",
            ),
            argument(
                "--color",
                metavar="CATEGORY",
                help="the category of tags, or another attribute, that gives the nodes their colours "
                "(default: the first category that has a few values)",
            ),
            argument(
                "--since",
                metavar="DATE",
                help="for the second date, leave out the captures from before this date (default: keep them all)",
            ),
            argument(
                "--links",
                choices=["all", "content", "navigation"],
                help="count all links, only those in the content, or only those in menus and footers (default: all)",
            ),
            *shared.TEXT_FILTERS,
        ],
    ),
}

ACTIONS = EDITING | TAGGING | CRAWLING | READING | QUESTIONS
