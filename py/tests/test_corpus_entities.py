"""Entities, their boundaries, statuses and tags, on pages added by hand."""

import random
from collections import Counter

import linkweave as lw
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from web import links


def boundaries(corpus):
    return sorted(corpus.entities("all")["prefixes"].list.join(" "))


def edges(corpus):
    names = dict(corpus.entities("all").select("id", pl.col("prefixes").list.first()).rows())
    return {(names[source], names[target]): weight for source, target, weight in corpus.graph("all").links().rows()}


@pytest.mark.parametrize(
    ("url", "rule", "boundary", "name"),
    [
        ("https://www.nasa.gov/", "auto", "nasa.gov", "Nasa.gov"),
        ("https://www.nasa.gov/index.html", "auto", "nasa.gov", "Nasa.gov"),
        ("sciences-po.fr/labo/Accueil.html#top", "auto", "sciences-po.fr/labo", "Sciences-Po.fr /labo"),
        ("http://a.example/home", "auto", "a.example", "A.example"),
        ("http://a.example/index.php?id=3&utm_source=x", "auto", "a.example/index.php?id=3", None),
        ("http://blog.bbc.co.uk/a/b", "domain", "bbc.co.uk", "Bbc.co.uk"),
        ("http://blog.bbc.co.uk/a/b", "subdomain", "blog.bbc.co.uk", "blog.Bbc.co.uk"),
        ("http://linkedin.com/in/ada/posts", "path-2", "linkedin.com/in/ada", "Linkedin.com /.../ada"),
        ("https://google.com/search?q=a+b&num=9", "page", "google.com/search?num=9&q=a%20b", None),
        ("https://github.io/", "domain", "only:github.io", "Github.io"),
        ("http://127.0.0.1:8000/a", "domain", "127.0.0.1:8000", "127.0.0.1:8000"),
        ("http://école.example/é", "auto", "xn--cole-9oa.example/%C3%A9", "École.example /é"),
    ],
)
def test_boundaries(corpus, url, rule, boundary, name):
    row = corpus.propose([url], rule).row(0, named=True)
    assert row["boundary"] == boundary
    assert name in (None, row["name"])
    assert corpus.add([url], rule) == [corpus.entity_of(url)]
    assert boundaries(corpus) == [boundary]


def test_a_proposal_says_what_needs_a_look(corpus):
    (known,) = corpus.add("known.example")
    urls = [
        "a.example",
        "https://www.a.example/home",
        "known.example",
        "b.example/en",
        "c.example/x/y",
        "d.example",
        "?",
    ]
    proposal = corpus.propose(urls)
    words = ["same", "same", "already", "language", "deep", None, "cannot"]
    for note, word in zip(proposal["note"], words, strict=True):
        if word is None:
            assert note is None
        else:
            assert word in note
    assert proposal["entity"].to_list() == [None, None, known, None, None, None, None]
    assert corpus.propose("https://earth.nasa.gov/topics")["stems"].item() == ".gov | nasa | earth. | /topics"
    assert len(corpus.entities()) == 1


def test_an_edited_proposal_is_added_as_edited(corpus):
    table = {"Site": ["a.example/en", "b.example/x/y", None, "c.example/z"], "Country": ["FR", "DE", "IT", None]}
    proposal = corpus.propose(table).with_columns(boundary=pl.Series(["domain", "b.example/x", None, "auto"]))
    proposal[3, "name"] = "Zed"
    assert corpus.add(proposal, tags=True) == [1, 2, None, 3]
    assert corpus.entities().select("name", "Country").rows() == [
        ("A.example", "FR"),
        ("B.example /x", "DE"),
        ("Zed", None),
    ]
    proposal[0, "boundary"] = "elsewhere.example"
    with pytest.raises(lw.InputError, match=r"row 0.*does not lie under"):
        corpus.add(proposal)


def test_pasted_text(corpus):
    text = "See https://a.example/x, and (www.b.example).\n\nc.example\n[D](https://d.example/wiki/D_(x))"
    assert corpus.propose(text)["url"].to_list() == [
        "https://a.example/x", "www.b.example", "c.example", "https://d.example/wiki/D_(x)"
    ]  # fmt: skip


def test_a_bad_row_adds_nothing(corpus, folder):
    (folder / "seeds.csv").write_text("Seeds\n\nName;URL\nA;a.example\nB;n/a\n")
    with pytest.raises(lw.InputError, match=r"seeds\.csv, line 5: cannot read \"n/a\""):
        corpus.add("seeds.csv")
    assert corpus.entities("all").is_empty()
    assert corpus.history().is_empty()


DISCOVERIES = {
    "http://www.news.bbc.co.uk/a": "bbc.co.uk",
    "https://x.com/NASA/status/1": "twitter.com/nasa",
    "https://twitter.com/intent/tweet?url=x": "twitter.com",
    "https://www.facebook.com/sharer/sharer.php?u=x": "facebook.com",
    "https://fr-fr.facebook.com/groups/12/about": "facebook.com/groups/12",
    "https://facebook.com/profile.php?id=7&sk=about": "facebook.com/profile.php?id=7",
    "https://www.linkedin.com/shareArticle?url=x": "linkedin.com",
    "https://youtube.com/@ada/videos": "youtube.com/@ada",
    "http://www.ada.tumblr.com/post/1": "ada.tumblr.com",
    "https://www.tumblr.com/share": "only:tumblr.com",
    "https://github.io/": "only:github.io",
    "https://ada.github.io/cv": "ada.github.io",
    "http://www.org/": "www.org",
    "http://org/": "only:org",
    "http://wikipedia.org/": "wikipedia.org",
    "http://amazonaws.com/": "amazonaws.com",
    "http://bucket.s3.amazonaws.com/": "bucket.s3.amazonaws.com",
}


@pytest.mark.parametrize("seed", range(3))
def test_discoveries_do_not_depend_on_order(corpus, seed):
    shuffled = random.Random(seed).sample(list(DISCOVERIES), len(DISCOVERIES))
    corpus.add_page("http://start.example/", links(*shuffled))
    prefixes = dict(corpus.entities("DISCOVERED").select("id", pl.col("prefixes").list.first()).rows())
    assert {url: prefixes[corpus.entity_of(url)] for url in DISCOVERIES} == DISCOVERIES
    unseen = ["https://bob.github.io/", "https://bob.tumblr.com", "http://unseen.org"]
    assert corpus.entity_of(unseen) == [None] * 3
    assert corpus.matcher().match([*DISCOVERIES, *unseen]) == corpus.entity_of([*DISCOVERIES, *unseen])


def test_rules_hold_at_once_and_can_replace_built_in_ones(corpus):
    corpus.add_page(
        "http://s.example/",
        links("http://a.example/u/1", "http://a.example/v", "http://b.a.example/", "http://x.com/ada"),
    )
    before = boundaries(corpus)
    corpus.add_rule("a.example", "path-1")
    corpus.add_rule("twitter.com", "domain")
    assert boundaries(corpus) == ["a.example/u", "a.example/v", "b.a.example", "s.example", "twitter.com"]
    corpus.remove_rule("a.example")
    corpus.add_rule(None, "subdomain")
    assert boundaries(corpus) == ["a.example", "b.a.example", "s.example", "twitter.com"]
    for _ in range(4):
        corpus.undo()
    assert boundaries(corpus) == before
    with pytest.raises(lw.LinkweaveError, match="paths count from the host"):
        corpus.add_rule("a.example/u/1", "path-1")


def test_boundaries_and_merges_hold_for_pages_already_there(corpus):
    corpus.add_pages(
        {
            "http://a.example/": links("/blog/1", "http://b.example/", "http://c.example/"),
            "http://a.example/blog/1": links("http://b.example/", "http://b.example/2"),
        }
    )
    assert edges(corpus) == {("a.example", "b.example"): 3, ("a.example", "c.example"): 1}
    (blog,) = corpus.add("a.example/blog")
    assert edges(corpus)["a.example/blog", "b.example"] == 2
    assert edges(corpus)["a.example", "a.example/blog"] == 1
    corpus.merge("c.example", into="b.example")
    corpus.remove_prefix("a.example/blog")
    assert edges(corpus) == {("a.example", "b.example"): 4}
    with pytest.raises(lw.LinkweaveError, match="no longer exists"):
        corpus.rename(blog, "x")
    corpus.move_prefix("a.example", "a.example/blog")
    assert edges(corpus) == {
        ("a.example", "a.example/blog"): 1,
        ("a.example", "b.example"): 2,
        ("a.example/blog", "b.example"): 2,
    }


def test_a_merge_brings_tags_and_start_pages_and_reports_clashes(corpus):
    a, b = corpus.add(["a.example", "b.example"])
    corpus.set_tags({"id": [a, b], "Kind": ["lab", "ngo"], "Country": [None, "FR"], "tags": ["x", "y|z"]})
    with pytest.warns(lw.LinkweaveWarning, match='stays "lab", not "ngo"'):
        corpus.merge([a, b])
    row = corpus.entities().select("id", "Kind", "Country", "tags", "start_pages").row(0)
    assert row == (a, "lab", "FR", ["x", "y", "z"], ["http://a.example/", "http://b.example/"])
    assert corpus.entities(ids=b)["id"].item() == a


def test_statuses(corpus):
    corpus.add_pages(
        {
            "http://a.example/": links("http://x.example/", "http://y.example/"),
            "http://b.example/": links("http://y.example/"),
            "http://c.example/": links("http://x.example/", "http://b.example/"),
        }
    )
    corpus.set_status(["b.example"], "undecided")
    corpus.set_status("c.example", "OUT")
    assert corpus.entities("DISCOVERED").select("name", "indegree").rows() == [("Y.example", 2), ("X.example", 1)]
    with pytest.warns(lw.LinkweaveWarning, match="left OUT"):
        corpus.add(["b.example", "c.example", "x.example"])
    assert dict(corpus.entities("all").select("name", "status").rows()) == {
        "A.example": "IN", "B.example": "UNDECIDED", "C.example": "OUT", "X.example": "IN", "Y.example": "DISCOVERED"
    }  # fmt: skip
    with pytest.raises(lw.LinkweaveError, match="only a crawl"):
        corpus.set_status(1, "DISCOVERED")
    with pytest.warns(lw.LinkweaveWarning, match="not crawled.*X.example"):
        assert corpus.graph().links().height == 1
    with pytest.raises(lw.LinkweaveError, match="merge the two"):
        corpus.add_prefix("a.example", "b.example")


def test_the_tagging_of_the_tutorial(corpus, capsys):
    corpus.add(["mit.edu", "nasa.gov", "bom.gov.au", "example.education.com", "ox.ac.uk", "ada.github.io"])
    corpus.tag_by_tld()
    assert corpus.entities()["TLD"].to_list() == ["edu", "gov", "gov.au", "com", "ac.uk", "io"]
    corpus.untag(corpus.entities(search=".EDUC"), category="TLD")
    corpus.recode("TLD", into="Group", mapping={"US": ["edu", "gov"], "ac.uk": "Europe"}, default="Other")
    assert corpus.entities()["Group"].to_list() == ["US", "US", "Other", "Other", "Europe", "Other"]
    corpus.tag([1, 2], ["big", "old"])
    corpus.untag(1, "big")
    assert corpus.entities(tags={"Group": "US"}, search=".gov")["id"].to_list() == [2]
    assert corpus.entities(tags=["old", "big"])["id"].to_list() == [2]
    assert corpus.entities(untagged="TLD", crawled=False)["id"].to_list() == [4]
    corpus.quiet = False
    assert corpus.set_status([1, 2], "OUT") == 2
    corpus.entities()
    stderr = capsys.readouterr().err
    assert "set 2 entities" in stderr and "2 OUT hidden" in stderr


def test_a_spreadsheet_of_codes(corpus, folder):
    corpus.add(["a.example", "b.example"])
    corpus.tag(2, "kept", "Kind")
    (folder / "codes.csv").write_bytes(
        "My codes\r\n\r\n URL ;Kind;Année\r\nhttps://www.a.example/x;musée;007\r\nb.example;;\r\n".encode("cp1252")
    )
    assert corpus.set_tags("codes.csv") == 1
    assert corpus.entities().select("Kind", "Année").rows() == [("musée", "007"), ("kept", None)]
    assert corpus.set_tags(corpus.entities()) == 0
    with pytest.raises(lw.InputError, match="row 1: the corpus has no entity 9"):
        corpus.set_tags({"id": [1, 9], "Kind": ["x", "y"]})
    assert corpus.entities()["Kind"][0] == "musée"


def count_links(corpus, urls, targets_by_url):
    """The links between entities, as rows of source, target and weight, counted in the plainest way."""
    owners = dict(zip(urls, corpus.matcher().match(urls), strict=True))
    weights = Counter()
    for url, targets in targets_by_url.items():
        for target in targets:
            if owners[url] != owners[target]:
                weights[owners[url], owners[target]] += 1
    return sorted((source, target, weight) for (source, target), weight in weights.items())


@pytest.mark.filterwarnings("ignore::linkweave.LinkweaveWarning")
@pytest.mark.parametrize("seed", range(8))
def test_random_edits_match_a_naive_count_reopen_alike_and_undo_exactly(corpus, seed):
    rng = random.Random(seed)
    prefixes = [
        host + path for host in ("a.example", "b.a.example", "b.example", "x.com") for path in ("", "/u", "/u/v", "/w")
    ]
    urls = [f"http://{prefix}/{page}" for prefix in prefixes for page in "12"]
    seen = {}

    def add_page():
        url = rng.choice(urls)
        targets = rng.sample(urls, 4)
        corpus.add_page(url, links(*targets))
        seen[url] = set(targets) - {url}

    def any_id():
        return rng.choice(corpus.entities("all")["id"].to_list() or [99])

    edits = [
        add_page,
        add_page,
        lambda: corpus.add(rng.sample(prefixes, 2)),
        lambda: corpus.merge([any_id(), any_id()]),
        lambda: corpus.add_prefix(any_id(), rng.choice(prefixes)),
        lambda: corpus.remove_prefix(rng.choice(prefixes)),
        lambda: corpus.add_rule(rng.choice([*prefixes, None]), rng.choice(["domain", "subdomain", "path-1", "path-2"])),
        lambda: corpus.tag(any_id(), rng.choice("xy"), rng.choice([None, "Kind"])),
        lambda: corpus.set_status(any_id(), rng.choice(["IN", "OUT"])),
    ]
    states = []
    while len(states) < 25:
        before = corpus.entities("all")
        try:
            rng.choice(edits)()
            states.append(before)
        except lw.LinkweaveError:
            assert_frame_equal(corpus.entities("all"), before)
        assert corpus.graph("all").links().rows() == count_links(corpus, urls, seen)

    with lw.Corpus(corpus.path, quiet=True) as again:
        assert_frame_equal(again.entities("all"), corpus.entities("all"))
    for state in reversed(states):
        corpus.undo()
        assert_frame_equal(corpus.entities("all"), state)
    with pytest.raises(lw.LinkweaveError, match="no edit left"):
        corpus.undo()
