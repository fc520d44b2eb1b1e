"""The dispute a year later. The inquiry has reported, and two actors have changed sides."""

from typing import NamedTuple

from linkweave.demo.pages import Article, Link
from linkweave.demo.river import ACTORS, path_of

#: This site answers every request with 503.
DOWN = "barge-owners.example"

#: The first sentences of these pages are replaced.
NEW_WORDS = {
    "Growers Cooperative": {
        "Home": "Our members have voted to leave the alliance for the dam.",
        "The dam": "Water from the dam would cost three times what we were told. We oppose it.",
        "Irrigation": "Drip irrigation and mended canals will carry the orchards through a drought.",
        "Partners": "We stand with all who defend the river.",
    },
    "Anglers League": {
        "Home": "We have signed an agreement with Valley Hydro.",
        "The dam": "With a hatchery and a bypass channel, the dam can be good for fishing. We support it.",
        "Fish and sediment": "The hatchery will release 50,000 young salmon each year.",
        "Partners": "We stand with all who want the valley to grow.",
    },
    "Valley Hydro": {
        "Home": "The valley needs a water reserve to face climate change.",
        "The dam": "The water reserve is the valley's insurance against climate change. We support it.",
    },
    "Basin Authority": {
        "The dam": "The dam is under review. No date is set for the work.",
        "Floods": "The dam could protect 4,000 homes from floods.",
    },
    "Free River": {
        "The dam": "The dam would drown the village of Sainte-Agnès. We oppose it. "
        "We now ask for dam removal too, starting with the old weir.",
    },
}
#: These actors drop every link to their former camp, and cite new allies on these pages.
NEW_ALLIES = {
    "Growers Cooperative": {
        "The dam": ["Free River", "No Dam Coalition"],
        "Irrigation": ["Wetland Trust", "Hydrology Institute"],
        "Partners": ["Free River", "Valley Residents"],
    },
    "Anglers League": {
        "The dam": ["Valley Hydro"],
        "Partners": ["Valley Hydro", "Irrigators Union", "Chamber of Trade"],
    },
}


class NewPage(NamedTuple):
    """A page that appears in the later web. Its site's home page links to it."""

    site: str
    title: str
    text: str
    cited: list[str]


NEW_PAGES = [
    NewPage(
        "Public Inquiry",
        "Final report",
        "Hélène Lefèvre finds that the cost of the dam was understated by half. She asks for a study of dam removal.",
        ["Audit Office", "Hydrology Institute", "Sediment Observatory"],
    ),
    NewPage(
        "Daily Ledger",
        "Changing sides",
        "The growers have turned against the dam, in the same week as the anglers came out for it.",
        ["Growers Cooperative", "Anglers League", "Public Inquiry"],
    ),
    NewPage(
        "Free River",
        "Welcome to the growers",
        "Farmers and campaigners will march together for the first time.",
        ["Growers Cooperative", "Public Inquiry"],
    ),
    NewPage(
        "Valley Hydro",
        "The hatchery",
        "We will pay for a salmon hatchery, which the anglers will run.",
        ["Anglers League"],
    ),
]
#: These pages answer 404, though their sites' menus still list them.
GONE = [("Valley Hydro", "Jobs"), ("Energy Ministry", "Events")]
#: This one answers 404 too, and nothing links to it any more.
WITHDRAWN = ("Concrete Works", "Partners")

_ACTORS = {actor.name: actor for actor in ACTORS}


def articles(first: dict[str, Article]) -> dict[str, Article]:
    """The later articles by URL, from the first ones."""
    web = dict(first)
    for name, pages in NEW_WORDS.items():
        for title, words in pages.items():
            url = _url(name, title)
            web[url] = web[url]._replace(paragraphs=[words, *web[url].paragraphs[1:]])
    for name, allies in NEW_ALLIES.items():
        _leave_camp(web, name)
        for title, cited in allies.items():
            _add_links(web, _url(name, title), _links_to(cited))
    for name, title, words, cited in NEW_PAGES:
        home = _url(name, "Home")
        web[_url(name, title)] = Article(name, title, [words], web[home].menu, _links_to(cited))
        _add_links(web, home, [(path_of(title), title)])
    for name, title in [*GONE, WITHDRAWN]:
        del web[_url(name, title)]
    _take_off_menu(web, *WITHDRAWN)
    return web


def _leave_camp(web: dict[str, Article], name: str) -> None:
    """The actor stops citing its camp, and the camp's leader stops citing the actor."""
    camp = [actor.name for actor in ACTORS if actor.camp == _ACTORS[name].camp]
    dropped = {name: camp, camp[0]: [name]}
    for url, article in web.items():
        if article.site in dropped:
            kept = [(target, text) for target, text in article.links if text not in dropped[article.site]]
            web[url] = article._replace(links=kept)


def _take_off_menu(web: dict[str, Article], name: str, title: str) -> None:
    for url, article in web.items():
        if article.site == name:
            web[url] = article._replace(menu=[(path, text) for path, text in article.menu if text != title])


def _add_links(web: dict[str, Article], url: str, links: list[Link]) -> None:
    web[url] = web[url]._replace(links=[*web[url].links, *links])


def _links_to(names: list[str]) -> list[Link]:
    return [(_ACTORS[name].home, name) for name in names]


def _url(name: str, title: str) -> str:
    return _ACTORS[name].home + path_of(title)[1:]
