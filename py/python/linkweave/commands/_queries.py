"""Parsing words that have a dash before them. argparse would read `-otter` as the option `-o tter`."""

import argparse
import re

#: The one-letter options of `corpus search`.
LETTERS = ("-h", "-o", "-q", "-t")


def parse_action(action: str, parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    """Parse the arguments of one action of `linkweave corpus`."""
    if action == "search":
        return _parse_query(parser, arguments)
    if action in ("passages", "mentions"):
        return _parse_terms(parser, arguments)
    return parser.parse_intermixed_args(arguments)


def _parse_query(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    """In a query, a dash before a word leaves out the pages that have the word."""
    # argparse never takes a text that begins with a space for an option, and a query ignores the space.
    options = parser.parse_intermixed_args([f" {text}" if _is_dashed_word(text) else text for text in arguments])
    for word in filter(_is_dashed_word, arguments):
        if options.query.count(f" {word}") < arguments.count(word):
            parser.error(f"a value is missing before {word!r}, which is read as a word to leave out of the search")
    return options


def _parse_terms(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    """A dash has no meaning in a term, so a word that begins with one is refused."""
    for text in arguments:
        if text == "--":
            break
        if re.match(r"-[^\W\d]{2}", text):
            parser.error(
                f"{text!r}: a dash leaves out a word only in search. In this action, use --except. "
                "If this is an option, put a space before its value"
            )
    return parser.parse_intermixed_args(arguments)


def _is_dashed_word(text: str) -> bool:
    return re.match(r"-[^-]", text) is not None and text not in LETTERS and not text[1:].isdigit()
