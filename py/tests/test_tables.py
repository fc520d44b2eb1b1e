"""Files as people save them give the clean file's result, or an error that names the cause."""

import gzip
from pathlib import Path

import linkweave as lw
import openpyxl
import polars as pl
import pytest

CLEAN = 'id,url,note\n007,a.fr/été,"un, deux"\n1874000000000000001,"a.fr/0,1.html","ligne\nsuivante à côté"\n'
FRENCH = 'id;url;note\n007;a.fr/été;un, deux\n1874000000000000001;a.fr/0,1.html;"ligne\nsuivante à côté"\n'
ROWS = [("007", "a.fr/été", "un, deux"), ("1874000000000000001", "a.fr/0,1.html", "ligne\nsuivante à côté")]


def read(folder, content, **options):
    (folder / "posts.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return lw.url_join("posts.csv", ["a.fr"], how="semi", **options)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        FRENCH,
        FRENCH.replace(";", "\t"),
        FRENCH.replace(";", "|"),
        "sep=;\n" + FRENCH,
        "Shared links\n\n" + CLEAN,
        "Shared links, 2026;;\n;;\n" + FRENCH + ";;\n\n",
        CLEAN.replace("id,url,note", " ID , Url ,Note,,"),
        CLEAN.replace('"\n', '"\r\n'),
        CLEAN.replace('"\n', '"\r').replace("note\n", "note\r"),
        *(FRENCH.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        gzip.compress(FRENCH.encode()),
    ],
)
def test_every_way_to_save_a_table_gives_the_same_rows(folder, content):
    assert read(folder, content).rows() == read(folder, content, left_on="url").rows() == ROWS


@pytest.mark.parametrize("header", ["", "url\n", "My links\n\nLink\n"])
def test_a_list_keeps_its_commas(folder, header):
    urls = ["http://a.fr/", "http://a.fr/0,1,2.html", "a.fr/x;y|z"]
    assert read(folder, header + "\n".join(urls)).to_series().to_list() == urls


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("kompas.id\ndetik.com\n", ("kompas.id",)),
        ("a.example\nb.example\n", ("a.example",)),
        ("tweet.link\nhttp://b.fr\n", ("http://b.fr",)),
        ("expanded,place.city\nhttp://b.fr,Paris\n", ("http://b.fr", "Paris")),
        ("id,tweet\n1,hello\n2,link\n3,b.fr\n4,b.fr\n5,b.fr\n", ("1", "hello")),
        ('url\ttext\nb.fr\t"Hi" she said\n', ("b.fr", '"Hi" she said')),
    ],
)
def test_the_first_row_of_data_is_kept_whole(folder, content, first):
    (folder / "posts.csv").write_text(content)
    assert lw.url_join("posts.csv", ["a.fr"], how="anti").row(0) == first


def test_weights_as_saved_in_europe(folder):
    (folder / "links.csv").write_text("source;target;weight\na;b;1.200\na;c;2,5\n")
    assert lw.Graph.from_links("links.csv").links()["weight"].to_list() == [1200, 2.5]


def test_parquet_keeps_types_and_xlsx_gives_hyperlinks(folder):
    pl.DataFrame({"n": [7], "url": ["a.fr"]}).write_parquet("posts.parquet")
    assert lw.url_join("posts.parquet", ["a.fr"], how="semi").rows() == [(7, "a.fr")]

    book = openpyxl.Workbook()
    for row in [["Our media"], [], ["n", "site", "note"], [7, "The A"], ["008", "N/A", "two\nlines"], [9, "none"]]:
        book.active.append(row)
    for cell in ("A4", "B4"):
        book.active[cell].hyperlink = "https://a.fr/"
    book.save("media.xlsx")
    with pytest.warns(lw.LinkweaveWarning, match='row 5, "N/A".* row 6, "none"'):
        assert lw.url_join(["a.fr"], "media.xlsx").rows() == [("a.fr", "7", "https://a.fr/", None)]


def test_a_sheet_with_more_of_the_table_is_not_left_out_in_silence(folder):
    book = openpyxl.Workbook()
    book.active.append(["site", "name"])
    book.active.append(["a.fr", "A"])
    book.create_sheet("Notes").append(["Collected in May"])
    book.save("media.xlsx")
    assert len(lw.Matcher("media.xlsx")) == 1

    more = book.create_sheet("Belgium")
    more.append(["site", "name"])
    more.append(["b.be", "B"])
    book.save("media.xlsx")
    with pytest.warns(lw.LinkweaveWarning, match='1 sheet with the same columns .*: "Belgium"$'):
        assert len(lw.Matcher("media.xlsx")) == 1


def test_quoted_rows_across_blocks(folder):
    frame = pl.select(n=pl.int_range(60_000).cast(pl.String)).with_columns(
        url=pl.lit("a.fr"), text=pl.format('say "{}",\n\nthen a.fr,\r\nmore', "n")
    )
    assert read(folder, frame.write_csv()).equals(frame)


MANY = "id,url\n" + "1,http://a.fr/a-long-enough-path\n" * 50_000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "posts.csv: the file is empty"),
        ("\n,,\n", "posts.csv: the file is empty"),
        (MANY + "2,a.fr,extra\n", "posts.csv, line 50002: the row has 3 cells and the header 2"),
        (MANY + "2", "line 50002: .* truncated"),
        (MANY + '2,"a.fr', "line 50002: a quote opens here"),
        ('id,url\n1,"a.fr\n2,b.fr\n3,"c.fr"\n', "line 2: a quote opens here"),
        (MANY.encode() + b"2,a.fr/\xe9\n", "line 50002: the text is not UTF-8"),
        (gzip.compress(MANY.encode())[:-20], "posts.csv: the file is truncated"),
        ('id\ttext\turl\n2\t"open\ta.fr\n4\tclose"\ta.fr\n', "line 2: a quote opens here"),
        (CLEAN.encode("utf-16-le"), "UTF-16"),
        (b"PAR1 and no more", "truncated or damaged"),
        (b"PK\x03\x04 and no more", "truncated or damaged"),
        (MANY + '2,"' + "x" * (33 << 20), "line 50002: the row is past the limit of 32 MiB"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_errors_name_the_file_the_line_and_the_cause(folder, content, message):
    with pytest.raises(lw.InputError, match=message):
        read(folder, content)


def test_short_rows_are_padded_and_reported(folder):
    with pytest.warns(lw.LinkweaveWarning, match="1 row with fewer cells .* line 3"):
        assert read(folder, "url,n\na.fr,1\na.fr\n").rows() == [("a.fr", "1"), ("a.fr", None)]


def test_a_given_delimiter_encoding_and_header_are_used(folder):
    (folder / "posts.txt").write_bytes("a.fr/ж^1\n".encode("koi8-r"))
    told = lw.TextFile("posts.txt", delimiter="^", encoding="koi8-r", header=False)
    assert lw.url_join(told, ["a.fr"], how="semi").rows() == [("a.fr/ж", "1")]


def test_a_cover_sheet_is_passed_over(folder):
    book = openpyxl.Workbook()
    book.active.append(["Exported in May"])
    book.active.append(["Ask the lab before you share it"])
    book.create_sheet("Notes").append(["Coded by two people"])
    sheet = book.create_sheet("Data")
    for row in [["source", "target"], ["https://a.fr/", "b"]]:
        sheet.append(row)
    book.save("study.xlsx")

    with pytest.warns(lw.LinkweaveWarning, match='so the sheet "Data" is read'):
        assert lw.Matcher("study.xlsx").match("a.fr/1") == 0
    with pytest.warns(lw.LinkweaveWarning, match='so the sheet "Data" is read'):
        assert lw.Graph.from_links("study.xlsx").links().rows() == [("https://a.fr/", "b", 1)]
    assert lw.read_table("study.xlsx").columns == ["Exported in May"]

    book.active.append(["https://c.fr/"])
    book.save("study.xlsx")
    with pytest.warns(lw.LinkweaveWarning, match="unreadable prefix"):
        assert lw.Matcher("study.xlsx").match("c.fr/1") is not None


def test_a_warning_about_a_row_of_several_files_begins_with_its_file(folder):
    for name in ("a.csv", "b.csv"):
        Path(name).write_text("id;size\n1;1.234\n")
    with pytest.warns(lw.LinkweaveWarning, match=r"^a\.csv, line 2: "):
        lw.read_table(["a.csv", "b.csv"], types="infer")
