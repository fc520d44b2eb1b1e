"""The defaults of options. Each is written once, in the Rust crate that has the option."""

from linkweave import _native

#: Every option of the crawler but `cookies` and `warc`.
CRAWLER = _native.default_settings()
DEPTH: int = CRAWLER["depth"]
DELAY: float = CRAWLER["delay"]
PER_HOST: int = CRAWLER["per_host"]
CONCURRENCY: int = CRAWLER["concurrency"]
MAX_PAGES: int = CRAWLER["max_pages"]
RETRIES: int = CRAWLER["retries"]
TIMEOUT: float = CRAWLER["timeout"]
MAX_BYTES: int = CRAWLER["max_bytes"]

_others = _native.other_defaults()
WINDOW: float = _others["window"]
WARC_MAX_BYTES: int = _others["warc_max_bytes"]
HOPS: int = _others["hops"]
SIZE_CUTOFF: int = _others["size_cutoff"]
CONTEXT: int = _others["context"]
SNIPPETS: int = _others["snippets"]
DAMPING: float = _others["damping"]
RESOLUTION: float = _others["resolution"]
ITERATIONS: int = _others["iterations"]
GRAVITY: float = _others["gravity"]
SCALING: float = _others["scaling"]
MAX_LINKS: int = _others["max_links"]
