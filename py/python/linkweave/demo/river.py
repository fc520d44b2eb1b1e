"""The sites of a dispute over a dam on an invented river. Each camp mostly cites its own."""

import random
from typing import NamedTuple

from linkweave.demo.pages import Article
from linkweave.demo.words import ASIDES, POST, STANCES

CAMPS = {
    "research": "Hydrology Institute, Delta University, Fish Ecology Lab, Sediment Observatory, Climate Centre, "
    "Water Data Archive, Geology Survey, Wetland Station, River Science Review, Flood Models, Basin Atlas, "
    "Limnology Society",
    "government": "Basin Authority, Energy Ministry, Environment Agency, Valley Council, Public Inquiry, "
    "Water Regulator, Upstream County, Audit Office",
    "campaign": "Free River, Salmon Return, Valley Residents, No Dam Coalition, Wetland Trust, Paddlers Union, "
    "Anglers League, River Lawyers, Birds of the Delta, Village Memory, Youth for Rivers, Heron Blog, Wild Water Films",
    "industry": "Valley Hydro, Irrigators Union, Grid Operator, Concrete Works, Growers Cooperative, Chamber of Trade, "
    "Turbine Makers, Jobs for the Valley, Barge Owners, Energy Forum",
    "media": "Daily Ledger, Morning Signal, Civic Wire, Valley Radio, Farm Weekly",
}
#: How much each camp cites each of the camps, in the order above.
LEANINGS = {
    "research": (30, 3, 0.3, 0.1, 0.5),
    "government": (3, 22, 0.2, 2, 0.5),
    "campaign": (3, 1.5, 30, 0.4, 4),
    "industry": (0.5, 4, 0.1, 26, 3),
    "media": (3, 4, 3, 3, 4),
}
TOPICS = (
    "The dam",
    "Fish and sediment",
    "Floods",
    "Irrigation",
    "The inquiry",
    "Energy",
    "Jobs",
    "News",
    "Events",
    "Partners",
)
RESULTS = "http://search.example/results"
ENCYCLOPEDIA = "http://encyclopedia.example/wiki/Dam"
#: The share of the pages that cite the encyclopedia.
ENCYCLOPEDIA_CHANCE = 0.03


class Actor(NamedTuple):
    name: str
    camp: str
    #: How often the actor is cited. It is highest for the actors that are listed first in their camp.
    fame: float

    @property
    def home(self) -> str:
        return f"http://{self.name.lower().replace(' ', '-')}.example/"


ACTORS = [Actor(name, camp, 1 / (at + 1)) for camp, names in CAMPS.items() for at, name in enumerate(names.split(", "))]


def articles() -> dict[str, Article]:
    # Words have their own generator, so that editing them moves no link.
    chance = random.Random(1)
    wording = random.Random(3)
    menu = [(path_of(title), title) for title in ("Home", *TOPICS)]
    web = {}
    for actor in ACTORS:
        leaning = dict(zip(CAMPS, LEANINGS[actor.camp], strict=True))
        others = [other for other in ACTORS if other != actor]
        weights = [leaning[other.camp] * other.fame**0.7 for other in others]
        for (path, title), aside in zip(menu, wording.sample(ASIDES, len(menu)), strict=True):
            cited = chance.choices(others, weights, k=chance.choice([0, 1, 1, 2]))
            links = [(other.home + chance.choice(["", "the-dam"]), other.name) for other in cited]
            if chance.random() < ENCYCLOPEDIA_CHANCE:
                links.append((ENCYCLOPEDIA, "Dams"))
            web[actor.home + path[1:]] = Article(actor.name, title, [STANCES[actor.camp][title], aside], menu, links)

    for path, title in [("fish-and-sediment", "Herons at the weir"), ("", "Home"), ("news", "Posts tagged news")]:
        url = f"http://heron-blog.example/{path}"
        web[url] = web[url]._replace(title=title, paragraphs=[*POST, *web[url].paragraphs])

    found = [(actor.home + "the-dam", actor.name) for actor in ACTORS if actor.fame > 0.4]
    web[ENCYCLOPEDIA] = Article("Encyclopedia", "Dam", ["A barrier across a river."])
    web[RESULTS] = Article("Search", "river dam", [], [("/", "Search")], found)
    return web


def path_of(title: str) -> str:
    return "/" if title == "Home" else "/" + title.lower().replace(" ", "-")
