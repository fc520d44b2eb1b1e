"""All that a screen can ask for, and how it is answered. `py/explorer/src/api.ts` has the types."""

from __future__ import annotations

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from linkweave._feedback import collecting
from linkweave.explorer import crawls, edits, exports, importing, network, reading, table
from linkweave.explorer.study import Json, Study


def revision(study: Study) -> int:
    return study.corpus.revision()


def title(study: Study) -> str:
    return Path(study.corpus.path).stem


FUNCTIONS: list[Callable[..., Any]] = [
    revision, title,
    table.overview, table.rows, table.ids, table.position, table.still_passing, table.tags, table.selection,
    reading.entity, reading.ties, reading.links, reading.pages, reading.captures, reading.boundaries,
    reading.search, reading.history, reading.rules,
    edits.edit, edits.untag, edits.undo, edits.redo, edits.undo_crawl, edits.redo_step,
    importing.columns_of, importing.propose_text, importing.propose_file, importing.propose_again, importing.add,
    importing.import_hyphe, importing.import_codes, importing.import_page,
    crawls.crawl_form, crawls.check, crawls.crawl, crawls.cancel, crawls.retry, crawls.jobs,
    network.network, network.forget_layouts, network.page_map, network.groups,
    exports.export_entities, exports.export_network, exports.export_table, exports.export_groups,
    exports.export_search,
]  # fmt: skip
REQUESTS = {function.__name__: function for function in FUNCTIONS}


def answer(study: Study, name: str, arguments: Json) -> Json:
    """Run a request. The reply has its `result`, its `summaries` and its `warnings`, or else an `error`."""
    if name not in REQUESTS:
        return {"error": f"there is no request {name!r}"}
    try:
        with collecting() as messages:
            result = REQUESTS[name](study, **arguments)
    except (ValueError, OSError) as error:
        return {"error": str(error)}
    except Exception as error:
        # The screen would otherwise wait for ever.
        logging.getLogger("linkweave").exception("the explorer's request %r failed", name)
        return {"error": f"linkweave could not do this: {error!r}"}
    return {"result": result, "summaries": messages.summaries, "warnings": messages.warnings}
