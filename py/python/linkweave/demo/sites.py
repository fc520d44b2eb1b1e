"""Every page of the demo web, in its first state and in its later one."""

from linkweave.demo import platforms, river, sequel
from linkweave.demo.pages import Article, Page

FIRST_DATE = "3 March 2025"
LATER_DATE = "9 March 2026"


def first() -> dict[str, Page]:
    return _pages(river.articles() | platforms.articles(), FIRST_DATE)


def later() -> dict[str, Page]:
    return _pages(sequel.articles(river.articles()) | platforms.later_articles(), LATER_DATE)


def _pages(articles: dict[str, Article], date: str) -> dict[str, Page]:
    web = {url: article.page(date) for url, article in articles.items()}
    web[platforms.RATE_LIMITED] = web[platforms.RATE_LIMITED]._replace(is_rate_limited=True)
    web["http://save-the-river.example/"] = Page("", 301, "http://free-river.example/")
    web["http://search.example/robots.txt"] = Page("User-agent: *\nDisallow: /results\n", media_type="text/plain")
    return web
