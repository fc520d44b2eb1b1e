"""Words with a dash before them, which argparse would take for options: `-otter` for `-o tter`."""

import argparse
import re

#: The one-letter options of `corpus search`.
LETTERS = ("-h", "-o", "-q", "-t")


def parse_query(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    """Such a word is part of the query, where it leaves out the pages that have it."""
    # What begins with a space is no option, and a query ignores the space.
    options = parser.parse_intermixed_args([f" {text}" if _is_dashed_word(text) else text for text in arguments])
    for word in filter(_is_dashed_word, arguments):
        if options.query.count(f" {word}") < arguments.count(word):
            parser.error(f"{word!r} is a word to leave out, so a value is missing before it")
    return options


def parse_terms(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    """Terms have no such sign, so the word is refused."""
    for text in arguments:
        if text == "--":
            break
        if re.match(r"-[^\W\d]{2}", text):
            parser.error(
                f"{text!r}: a dash leaves out a word only in search; here, use --except. "
                "If this is an option, put a space before its value"
            )
    return parser.parse_intermixed_args(arguments)


def _is_dashed_word(text: str) -> bool:
    return re.match(r"-[^-]", text) is not None and text not in LETTERS and not text[1:].isdigit()
