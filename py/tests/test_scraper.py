"""The passage scraper, from workbook to passages, on a web of invented hosts."""

import gzip
import json
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import linkweave as lw
import openpyxl
import pandas as pd
import polars as pl
import pytest
from conftest import ROOT
from linkweave import scraper
from web import Reply, in_turn, links, redirect

A = "http://a.example"
HELP = "http://help.a.example"
FILLER = "<p>" + "Nothing of note is said in this sentence. " * 30 + "</p>"
HEADER = ["site_id", "site_name", "site_url", "link0", "link1"]


def page(sentence, *targets):
    return f"<title>Rules</title><h1>Rules</h1><p>{sentence}</p>{FILLER}{links(*targets)}"


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("links.xlsx")
    return "links.xlsx"


def seeds(*urls, name="A"):
    return workbook(spam=[HEADER, [1, name, A, *urls]])


def load(pattern):
    (path,) = Path().glob(pattern)
    return json.loads(path.read_text(encoding="ascii"))


def write_run(pages, name="spam_A_06_15_23_14_56.json", site="A"):
    """Writes a file of scraped pages, in the format of the original scraper."""
    Path("data/all_htmls").mkdir(parents=True, exist_ok=True)
    numbered = {str(id): {"url": url, "html": html} for id, (url, html) in enumerate(pages.items())}
    Path("data/all_htmls", name).write_text(
        json.dumps({"site_id": 1, "site_name": site, "site_url": A, "pages": numbered})
    )


def passages(html, terms, **options):
    write_run({f"{A}/": html})
    scraper.extract("data")
    return scraper.refine("data", terms, **options).select("terms", "text").rows()


def test_the_whole_pipeline_then_fill(web, command, chromium):
    scripted_page = json.dumps(page("Scripted spam is banned.", "/behind"))
    script = f"<body><script>document.body.innerHTML = {scripted_page}</script>"
    busy = Reply("slow down", 429)
    web.pages |= {
        f"{A}/rules": page(
            "We remove spam and hateful posts.",
            "/app",
            "/cooking",
            "/short",
            f"{HELP}/later",
            "http://b.example/",
            "/x.pdf",
        ),
        f"{A}/app": script,
        f"{A}/behind": page("Spam, two hops away.", "/beyond"),
        f"{A}/cooking": page("Whatever. Copyright © 2023.", "/hidden"),
        f"{A}/short": "spam",
        f"{A}/limited": in_turn(busy, page("Spammers are suspended.")),
        f"{HELP}/later": in_turn(busy, page("Report spam here.")),
        f"{A}/terms.pdf": Reply(b"%PDF", headers={"Content-Type": "application/pdf"}),
    }
    workbook(
        spam=[HEADER, [1, "Booking.com", "a.example", f"{A}/rules", " ", f"{A}/limited", f"{A}/terms.pdf"]],
        hate_speech=[HEADER, [1, "Booking.com", "a.example", f"{A}/rules#hate"]],
    )
    files = {"terms.csv": "spam,hate_speech\nspam,hate\ncopyright,\n"}
    command("pipeline", "-l", "links.xlsx", "-t", "terms.csv", "--delay", 0, "-r", 0, "-m", 0, files=files)
    assert set(Counter(web.urls()).values()) == {1}
    assert not any(web.asked(word) for word in ("hidden", "beyond", "b.example", "x.pdf"))

    run = load("data/all_htmls/spam_Booking.com_??_??_??_??_??.json")
    assert list(run) == ["site-id", "site-name", "site-url", "pages"]
    assert run["site-id"] == 1
    assert {id: entry["url"].removeprefix(A) for id, entry in run["pages"].items()} == {
        "0": "/rules", "1": "/limited", "2": "/terms.pdf", "3": "/app", "4": "/behind"
    }  # fmt: skip
    assert load("data/passages/hate_speech/Booking.com.json") == {
        "platform": "Booking.com",
        "area": "hate_speech",
        "pages": [
            {
                "page_id": 0,
                "source": f"{A}/rules#hate",
                "passages": [{"terms": ["hate"], "text": ["We remove spam and hateful posts.\n"]}],
            }
        ],
    }
    command("find-empties", "data", "empties.json")
    assert load("empties.json")[1:] == [
        ["Booking.com", "spam", id, url]
        for id, url in [("1", f"{A}/limited"), ("2", f"{A}/terms.pdf"), ("5", f"{HELP}/later")]
    ]
    filled = command("fill", "data")
    assert "Spammers are suspended." in filled.stdout
    assert "Report spam here." in filled.stdout
    assert "PDF" in filled.stderr
    assert len(web.asked("terms.pdf")) == 1
    assert "PDF" in scraper.find_empties("data")["reason"].item()
    assert len(scraper.refine("data")) == 6
    assert scraper.graph("data", "spam").links().rows() == [
        (f"{A}/rules", f"{A}/app", 1),
        (f"{A}/rules", f"{HELP}/later", 1),
        (f"{A}/app", f"{A}/behind", 1),
    ]


def test_allow_and_block_lists_go_by_site_id_and_apply_after_redirects(web, folder):
    targets = ["/help/1", "/help/out", "/help/news/1", "/shop", "http://b.example/help/2", "/help/same"]
    web.pages |= {url: page("spam") for url in (f"{A}/help/1", "http://b.example/help/2")}
    web.pages |= {
        f"{A}/": page("none", *targets),
        f"{A}/help/out": redirect("/shop"),
        f"{A}/help/same": redirect("/help/1"),
    }
    book = workbook(
        spam=[["My study"], [], [" Site ID", "SITE_NAME", "site_url"], [7, "A", A, A]],
        allow_list=[
            ["site_id", "site_name", "must_include_one_of"],
            [7.0, "other name", None, "/help/"],
        ],
        block_list=[["site_id", "site_name", "must_not_include"], ["7", "", "/news"]],
    )
    kept = scraper.scrape(book, ["spam"], delay=0)
    assert kept["url"].to_list() == [f"{A}/", f"{A}/help/1", "http://b.example/help/2"]
    assert not web.asked("shop")
    assert not web.asked("news")
    assert len(web.asked("/help/1")) == 1


@pytest.mark.parametrize("kind", [list, tuple, iter, pl.Series, pd.Series, "\n".join, lambda urls: {"Website": urls}])
def test_urls_in_any_container_are_seeds(kind):
    plan = scraper.scrape(kind([f"{HELP}/rules", "b.example"]), ["spam"], dry_run=True)
    assert plan.select("area", "site").rows() == [("seeds", "a.example"), ("seeds", "b.example")]


def test_a_longer_list_of_urls_adds_to_the_same_sites(web, folder):
    web.pages |= {f"{HELP}/": page("No spam.", f"{A}/1", "http://b.example/"), f"{A}/1": page("Less spam.")}
    web.pages["http://b.example/"] = page("Other spam.")
    first = scraper.pipeline(HELP, ["spam"], context=0, delay=0)
    assert first["url"].to_list() == [f"{HELP}/", f"{A}/1"]
    later = scraper.pipeline(["b.example", HELP], ["spam"], context=0, delay=0)
    assert later["site"].to_list() == ["a.example", "a.example", "b.example"]
    assert later["id"][:2].equals(first["id"])
    with pytest.raises(lw.LinkweaveError, match="links, row 1: cannot read the seed"):
        scraper.scrape([A, "rules"], ["spam"])
    with pytest.raises(FileNotFoundError):
        scraper.scrape("missing.xlsx", ["spam"])


def test_the_commands_take_urls(command):
    files = {"terms.txt": "terms\nspam\n", "rules.txt": f"{HELP}\nb.example\n"}
    typed = command("scrape", HELP, "b.example", "terms.txt", "--dry-run", files=files).stdout
    listed = command("pipeline", "-l", "rules.txt", "-t", "terms.txt", "--dry-run").stdout
    assert "b.example (id b.example)" in typed and typed.replace("seeds", "rules") == listed
    assert "either URLs or one file" in command("scrape", HELP, "rules.txt", "terms.txt", status=1).stderr


def test_options_reach_the_scraper(web, folder):
    french = "<p>" + "Nous retirons le spam dès qu'il nous est signalé par les membres de la communauté. " * 20
    web.pages |= {f"{A}/": page("spam", "/fr", "/1"), f"{A}/fr": french, f"{A}/1": page("spam", "/2")}
    kept = scraper.scrape(seeds(A), ["spam"], hops=1, language="English", parallel=1, delay=0)
    assert kept["url"].to_list() == [f"{A}/", f"{A}/1"]
    with pytest.raises(TypeError, match="no option 'dealy'"):
        scraper.scrape(seeds(A), ["spam"], dealy=0)
    with pytest.raises(lw.LinkweaveError, match="language must be a code"):
        scraper.scrape(seeds(A), ["spam"], language=1)


@pytest.mark.filterwarnings("ignore:.*judged again")
@pytest.mark.parametrize("terms", ["terms.csv", ["spam", "one more"]])
def test_a_killed_scrape_goes_on_where_it_stopped(web, folder, terms):
    web.pages |= {f"{A}/{n or ''}": page("spam", f"/{2 * n + 1}", f"/{2 * n + 2}") for n in range(15)}
    (folder / "terms.csv").write_text("search_terms\nspam\n")
    process = subprocess.Popen(
        [sys.executable, "-m", "linkweave", "scrape", seeds(A), "terms.csv", "-i3", "--delay=0.2"]
    )
    while len(web.requests) < 7 and process.poll() is None:
        time.sleep(0.01)
    process.kill()
    process.wait()
    assert not list(folder.glob("data/all_htmls/*"))
    assert len(scraper.scrape("links.xlsx", terms, hops=3, delay=0)) == 15
    assert len([url for url in web.urls() if "robots" not in url]) <= 16
    assert len(list(folder.glob("data/*/*"))) == 2


def test_a_later_run_adds_to_the_warc_and_to_the_site_however_it_is_spelt(web, folder):
    web.pages |= {f"{A}/1": page("spam"), f"{A}/2": page("spam")}
    scraper.scrape(seeds(f"{A}/1", name="Tiktok"), ["spam"], delay=0, warc="all.warc.gz")
    scraper.scrape(seeds(f"{A}/2", name="TikTok"), ["spam"], delay=0, warc="all.warc.gz")
    assert gzip.decompress((folder / "all.warc.gz").read_bytes()).count(b"WARC-Type: response") == 2
    assert scraper.extract("data")["site"].value_counts()["count"].to_list() == [2]


def test_a_saved_page_may_name_its_area_by_an_initial_that_only_one_area_has(folder):
    (folder / "saved").mkdir()
    (folder / "saved/s_A_0.txt").write_text("Some spam.")
    write_run({f"{A}/": "Failed"})
    write_run({f"{A}/other": "Failed"}, "scams_A_06_15_23_14_56.json")
    with pytest.raises(lw.InputError, match="area in full"):
        scraper.fill("data", ["spam"], saved="saved", fetch=False)
    (folder / "data/all_htmls/scams_A_06_15_23_14_56.json").unlink()
    assert scraper.fill("data", ["spam"], saved="saved", fetch=False)["text"].to_list() == ["Some spam."]


def test_names_stay_whole_and_inside_the_folder(web, folder):
    web.pages[f"{A}/"] = page("spam")
    names = ["../../out", "the guardian", "a_b.c", "CON", "é" * 200]
    rows = [[id, name, A, A] for id, name in enumerate(names)]
    scraper.pipeline(workbook(hate_speech=[HEADER, *rows]), ["spam"], delay=0)
    assert sorted(scraper.refine("data")["site"]) == sorted(names)
    assert {path.name for path in folder.glob("data/passages/hate_speech/*")} >= {
        "%2E.%2F..%2Fout.json",
        "the guardian.json",
        "%43ON.json",
    }
    with pytest.raises(lw.InputError, match=r'sheet "spam", row 3.*rename one'):
        scraper.scrape(workbook(spam=[HEADER, [1, "Site", A, A], [2, "site", A, A]]), ["spam"])


def test_a_bad_seed_beyond_the_header_is_named(folder):
    Path("sites.csv").write_text(f"site_id,site_name,site_url\n1,A,{A}/,{A}/x,http://[bad\n")
    with pytest.raises(lw.InputError, match="line 2: cannot read the seed in column 5"):
        scraper.scrape("sites.csv", ["spam"], dry_run=True)


def test_a_bad_seed_is_named_and_hyperlinks_are_read(folder):
    with pytest.raises(lw.InputError, match=r'links.xlsx, sheet "spam", row 2: cannot read the seed in column 5'):
        scraper.scrape(seeds(A, "to do"), ["spam"])
    book = openpyxl.load_workbook(seeds("Rules", f'=HYPERLINK("{A}/2","More")'))
    book["spam"]["D2"].hyperlink = book["spam"]["B2"].hyperlink = f"{A}/1"
    book.save("links.xlsx")
    assert scraper.scrape("links.xlsx", ["spam"], dry_run=True).select("site", "url").rows() == [
        ("A", f"{A}/1"),
        ("A", f"{A}/2"),
    ]
    assert not (folder / "data").exists()


@pytest.mark.parametrize(
    "text",
    [
        "Terms of the study\n\nSearch terms\nabus\n\nfake, or not\n",
        'sep=;\r\nTerms\r\n\r\nother; SPAM \r\nx;abus\r\n;"fake, or not"\r\n',
        "other\tspam\nx\tabus\n\tfake, or not\n",
    ],
)
def test_terms_as_people_save_them(folder, text):
    (folder / "terms.csv").write_text(text, encoding="utf-16", newline="")
    assert scraper.scrape(seeds(A), "terms.csv", dry_run=True)["terms"].to_list() == [["abus", "fake, or not"]]


@pytest.mark.parametrize("header", ["search_terms,checked", "Terms,"])
def test_a_term_that_names_an_area_is_no_header(folder, header):
    (folder / "terms.csv").write_text(f"{header}\nabus,\nspam,yes\nfake,no\n")
    assert scraper.scrape(seeds(A), "terms.csv", dry_run=True)["terms"].to_list() == [["abus", "spam", "fake"]]


def test_a_header_of_several_areas_holds_under_any_title(folder):
    (folder / "terms.csv").write_text("Terms\nof the study\nspam,abuse\nfake,hate\nscam,slur\n")
    links = workbook(spam=[HEADER, [1, "A", A, A]], abuse=[HEADER, [1, "A", A, A]])
    assert scraper.scrape(links, "terms.csv", dry_run=True)["terms"].to_list() == [["fake", "scam"], ["hate", "slur"]]


def test_terms_with_no_header_or_no_column(folder):
    (folder / "terms.csv").write_text("abus\nspam\nfake\n")
    with pytest.warns(lw.LinkweaveWarning, match="taken for a term"):
        assert scraper.scrape(seeds(A), "terms.csv", dry_run=True)["terms"].to_list() == [["abus", "spam", "fake"]]
    (folder / "terms.csv").write_text("spam\nabus\nfake, or not\n")
    with pytest.warns(lw.LinkweaveWarning, match="taken for the area's name"):
        assert scraper.scrape(seeds(A), "terms.csv", dry_run=True)["terms"].to_list() == [["abus", "fake, or not"]]
    with pytest.raises(lw.ColumnError, match='no column for the area "spam"'):
        scraper.scrape(seeds(A), {"x": ["a"], "y": ["b", "c"]}, dry_run=True)


def test_text_is_what_a_reader_sees(folder):
    html = """<title>No</title><style>p{}</style><h1>Head</h1><p>One <b>wo</b>rd&nbsp;and&shy;more<br>wraps
        <p hidden>No<p>Two
        <div style="DISPLAY: none"><div>No</div>No</div><svg><title/><text>No</text></svg><noscript>No</noscript>
        <ul><li>a<li hidden>No<li>b</ul><table><tr><td>c<td>d</table>
        <p hidden><b>No<p><a>sp</a><a>am</a><a>Menu</a><span style="display:block">e</span>
        <!-- No --><template><p>No</p></template>end"""
    write_run({f"{A}/": html})
    assert scraper.extract("data")["text"].item().split("\n") == [
        "Head",
        "One word andmore wraps",
        "Two",
        "a",
        "b",
        "c",
        "d",
        "spam Menu",
        "e",
        "end",
    ]


def test_windows_merge_only_when_they_share_a_sentence(folder):
    words = {3: "Fraud", 5: "Spam", 8: "Spam"}
    html = " ".join(f"{words.get(n, 'Nothing')} is in sentence number {n}." for n in range(12))
    found = passages(html, ["spam", "fraud"], context=1)
    assert [(terms, re.findall(r"\d+", text)) for terms, text in found] == [
        ("spam, fraud", list("23456")),
        ("spam", list("789")),
    ]


@pytest.mark.parametrize(
    ("term", "hit", "miss"),
    [
        ("hate", "Anti-HATEFUL", "Whatever"),
        ("generative AI", "Generative\n  ai tools", "Degenerative AI"),
        ("état", "L\u2019E\u0301TAT", "Rééétat"),
        ("ненавист", "Язык НЕНАВИСТИ", "Человеконенавистник"),
        ("straße", "STRASSE", "Hauptstraße"),
        ("版权", "侵犯版权的内容", "版本"),
        ("copyright", "Copyright holders since 2023", "Copyright © 2023"),
        ("copyright", "Copyright (c) 2023 A, see our copyright policy", "Copyright 2019-2023"),
        ("trust", "Trusted", "trustkey"),
    ],
)
def test_what_a_term_matches(folder, term, hit, miss):
    found = passages(f"<p>{hit}<p>{miss}", [term], context=0, exceptions="trustkey")
    assert [text for _, text in found] == [" ".join(hit.split())]


def test_each_pages_newest_successful_copy_counts_under_a_stable_id(folder):
    write_run({f"{A}/1": "old spam", f"{A}/2": "old spam"}, "spam_A_12_31_22_10_00.json")
    scraper.extract("data")
    before = scraper.refine("data", ["spam"])
    write_run({f"{A}/3": "new spam", f"{A}/2": "Failed", f"{A}/1": "new spam"}, "spam_A_01_01_23_10_00.json")
    scraper.extract("data")
    after = scraper.refine("data")
    assert after.select("page_id", "url", "text").rows() == [
        (0, f"{A}/1", "new spam"),
        (1, f"{A}/2", "old spam"),
        (3, f"{A}/3", "new spam"),
    ]
    assert after["id"][1] == before["id"][1]
    assert after["fetched_at"].dt.year().to_list() == [2023, 2022, 2023]


def test_a_folder_that_the_original_wrote(web, folder):
    write_run(
        {f"{A}/1": "Failed", f"{A}/2": "Failed", f"{A}/3": "half an emoji \ud83d"},
        "spam_Booking_com_06_15_23_14_56.json",
        "Booking.com",
    )
    nodes = ["Rules\n", "No \n", "spam\n", " here. By hand.\n"]
    text = {"platform": "Booking", "area": "spam", "pages": [{"page_id": "1", "source": f"{A}/2", "text": nodes}]}
    (folder / "data/all_text/spam").mkdir(parents=True)
    (folder / "data/all_text/spam/Booking.json").write_text(json.dumps(text))
    with pytest.raises(lw.InputError, match="no record of the terms"):
        scraper.fill("data")
    web.pages |= {f"{A}/1": "More spam.", f"{A}/2": "<p>", f"{A}/3": "<p>"}
    assert sorted(scraper.fill("data", ["spam"], delay=0)["text"]) == ["More spam.", "Rules\nNo spam here.\nBy hand."]
    scraper.extract("data")
    assert "site_id" in load("data/all_htmls/*") and len(scraper.refine("data")) == 2


def test_fill_never_takes_a_worse_copy_and_takes_saved_ones(web, folder):
    web.pages |= {
        f"{A}/1": in_turn("Some spam.", page("A long consent form.")),
        f"{A}/2": in_turn("No term here.", "Less."),
    }
    scraper.pipeline(seeds(f"{A}/1", f"{A}/2"), ["spam"], delay=0)
    before = load("data/all_htmls/*")
    assert scraper.find_empties("data", success=lambda page: len(page["passages"]) > 1)["page_id"].to_list() == [0, 1]
    assert scraper.fill("data", success=lambda page: False).is_empty()
    assert load("data/all_htmls/*") == before
    (folder / "saved").mkdir()
    (folder / "saved/spam_A_1.txt").write_text("=Spam <b> is\nbanned.\n\nEnd.")
    changed = scraper.fill("data", saved="saved")
    assert changed.select("change", "text").rows() == [("added", "=Spam <b> is banned.\nEnd.")]
    lw.write_table(changed, "changed.csv")
    assert "\"'=Spam" in (folder / "changed.csv").read_text()
    (folder / "other.html").write_text("spam")
    with pytest.raises(lw.InputError, match="of no page"):
        scraper.fill("data", saved={f"{A}/3": "other.html"})


def test_main_keeps_every_section_of_a_policy(folder):
    write_run(
        {A: f"<nav>Menu</nav><main>{FILLER}<section id=comments><h2>Comments</h2>No spam.</section></main><div>Foot"}
    )
    assert scraper.extract("data", main=True)["text"].item().split("\n")[1:] == ["Comments", "No spam."]


def test_records_of_format_1_are_read_whole(web, folder):
    shutil.copytree(ROOT / "py/tests/data/scraped-format-1", "data")
    assert scraper.find_empties("data").select("page_id", "reason").row(0)[1].startswith("503")
    web.pages[f"{A}/later"] = "Fraud, and no fraudster."
    assert scraper.fill("data").select("page_id", "terms", "url").rows() == [
        (0, "spam", f"{A}/"),
        (1, "fraud", f"{A}/later"),
    ]
    assert scraper.refine("data")["fetched_at"][0].year == 2027
    record = next(Path("data/records").glob("spam*"))
    record.write_text(record.read_text().replace('"format":1', '"format":2'))
    with pytest.raises(lw.InputError, match="newer linkweave"):
        scraper.extract("data")


def test_the_real_workbook_and_output(shared, folder):
    plan = scraper.scrape(shared / "scraper/links.xlsx", shared / "scraper/search_terms.csv", dry_run=True)
    assert plan["site_id"].n_unique() == 43
    assert len(plan) == 715
    assert plan.filter(area="hatespeech")["terms"][0].to_list() == ["hate", "abus", "violen", "discrimin"]
    (folder / "data/all_htmls").mkdir(parents=True)
    shutil.copy(shared / "scraper/AI_X_03_06_25_11_43.json", folder / "data/all_htmls")
    assert scraper.find_empties("data").select("site", "area").rows() == [("X", "AI")] * 4


def test_sentences_on_the_golden_cases(shared, folder):
    lines = (shared / "sentences/golden_en.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    pages = [{"page_id": id, "source": A, "text": ["Hit", case["text"]]} for id, case in enumerate(cases)]
    (folder / "data/all_text/en").mkdir(parents=True)
    (folder / "data/all_text/en/A.json").write_text(json.dumps({"platform": "A", "area": "en", "pages": pages}))
    found = [text.split("\n")[1:] for text in scraper.refine("data", ["hit"], context=99)["text"]]
    wrong = [ours for ours, case in zip(found, cases, strict=True) if ours != case["sentences"]]
    print(f"{len(cases) - len(wrong)} of {len(cases)}", *wrong, sep="\n")
    assert len(cases) - len(wrong) >= 46


def test_main_text_on_real_pages(shared, folder):
    truth = json.loads((shared / "pages/ground-truth.json").read_text(encoding="utf-8"))
    pages = {}
    for name, about in truth.items():
        pages[about["url"]] = gzip.decompress((shared / f"pages/{name}.html.gz").read_bytes()).decode()
    write_run(pages)

    scores = []
    for text, about in zip(scraper.extract("data", main=True)["text"], truth.values(), strict=True):
        our_words = Counter(re.findall(r"\w+", text))
        true_words = Counter(re.findall(r"\w+", about["articleBody"]))
        scores.append(2 * (our_words & true_words).total() / (our_words.total() + true_words.total()))
    print(f"mean F1 {sum(scores) / len(scores):.3f}, least {min(scores):.3f}")
    assert sum(scores) / len(scores) >= 0.9


def test_a_term_in_place_of_a_file_of_terms(command, web):
    for arguments in [
        ["scrape", "http://a.example/", "glyphosate"],
        ["scrape", "http://a.example/", "roundup", "glyphosate"],
        ["pipeline", "-l", "http://a.example/", "-t", "glyphosate"],
        ["refine", "data", "glyphosate"],
        ["fill", "data", "-t", "glyphosate"],
    ]:
        assert "glyphosate: No such file or directory (the terms go in a file" in command(*arguments, status=1).stderr
    with pytest.raises(FileNotFoundError, match=r"give a list: \['glyphosate'\]"):
        lw.scraper.scrape("http://a.example/", "glyphosate")
    advised = {"t.txt": "terms\nglyphosate\nroundup\n"}
    plan = command("scrape", "http://a.example/", "t.txt", "--dry-run", files=advised).stdout
    assert "terms: glyphosate, roundup\n" in plan


def test_the_help_says_what_main_leaves_out(command):
    assert "comments" in command("extract", "--help").stdout and "comments" in lw.scraper.extract.__doc__
