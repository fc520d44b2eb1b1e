"""The help centres of three invented platforms, with their rules on spam and on abuse."""

import random

from linkweave.demo.pages import Article

PLATFORMS = ("Chirp", "Snapshelf", "Tradepost")
RULES = {
    "spam": [
        "We remove spam, such as the same message sent to many people who did not ask for it.",
        "Accounts that buy fake followers lose them, and are suspended if they do it again.",
        "Misleading links, e.g. ones that hide where they lead, are blocked.",
    ],
    "abuse": [
        "Hateful conduct towards a person or a group is not allowed.",
        "You can report abusive messages from any conversation.",
        "Threats of violence are passed on to the police.",
    ],
    "appeals": ["If we took your post for spam or abuse by mistake, you can appeal within 30 days."],
}
ROUTINE = [
    "This page is part of our help centre.",
    "We review it twice a year, and announce any change a month ahead.",
    "It applies to every account, wherever its owner lives.",
    "A team reads each report, usually within two days.",
    "You will get a message once a decision has been made.",
    "Settings can be changed at any time from your profile.",
    "Some features are not offered in every country.",
    "Our staff will never ask for your password.",
    "Older versions of this page can be had on request.",
    "If something is unclear, write to us and we will explain.",
]
RATE_LIMITED = "http://help.tradepost.example/rules/appeals"
#: For each page that Chirp later revises, the sentences that it drops and the paragraph that it adds.
REVISIONS = {
    "http://help.chirp.example/rules/spam": (
        ["A team reads each report, usually within two days."],
        "Reports of spam are judged by an automated system. Posts made by a machine must carry a label.",
    ),
    "http://help.chirp.example/rules/abuse": (
        ["Hateful conduct towards a person or a group is not allowed."],
        "Hateful posts may be shown to fewer people. We remove them only where the law requires it.",
    ),
}


def articles() -> dict[str, Article]:
    chance = random.Random(2)
    menu = [("/rules", "Rules"), ("/billing", "Billing")]
    chapters = [("/rules/spam", "Chapter 1"), ("/rules/abuse", "Chapter 2")]
    appeals = [("/rules/appeals", "Appeals")]
    web = {}
    for name in PLATFORMS:
        root = f"http://help.{name.lower()}.example"
        contents = _paragraphs(chance, ["Spam and abuse have a chapter each."])
        web[f"{root}/rules"] = Article(name, "Rules", contents, menu, chapters)
        web[f"{root}/billing"] = Article(name, "Billing", _paragraphs(chance, []), menu, [])
        for topic, rules in RULES.items():
            web[f"{root}/rules/{topic}"] = Article(name, "Our rules", _paragraphs(chance, rules), menu, appeals)
    return web


def _paragraphs(chance: random.Random, rules: list[str]) -> list[str]:
    """Four paragraphs of routine sentences. Up to two of them end with one of the rules."""
    chosen = chance.sample(rules, min(len(rules), 2))
    return [" ".join(chance.sample(ROUTINE, 7) + chosen[at : at + 1]) for at in range(4)]


def later_articles() -> dict[str, Article]:
    web = articles()
    for url, (dropped, added) in REVISIONS.items():
        paragraphs = list(web[url].paragraphs)
        for sentence in dropped:
            paragraphs = [" ".join(paragraph.replace(sentence, "").split()) for paragraph in paragraphs]
        web[url] = web[url]._replace(paragraphs=[*paragraphs, added])
    return web
