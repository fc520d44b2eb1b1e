"""A peer of `linkweave url-join`: duckdb_join.py URLS.csv ENTITIES.csv OUT.csv

SQL has no longest-prefix join, so this tries four hash joins: on the host and two segments, on the host and one, on
the host, and on the host's parent. It knows no other rule, and keeps no order.
"""

import sys

import duckdb

PARTS = r"^(?:\w+://)?(?:www\.)?([^/?#:]+)[^/?#]*/?([^/?#]*)/?([^/?#]*)"


def split(path: str, column: str) -> duckdb.DuckDBPyRelation:
    parts = f"regexp_extract({column}, '{PARTS}', ['host', 'first', 'second']) AS parts"
    with_parts = duckdb.read_csv(path, all_varchar=True).select(f"*, {parts}")
    return with_parts.select("* EXCLUDE (parts), lower(parts.host) AS host, parts.first AS a, parts.second AS b")


def main(urls: str, entities: str, output: str) -> None:
    duckdb.sql("SET preserve_insertion_order = false")
    split(urls, "url").create_view("urls")
    split(entities, "prefix").create_view("listed")
    duckdb.sql("CREATE TABLE entities AS SELECT DISTINCT ON (host, a, b) * FROM listed")
    names = [name for name in duckdb.table("entities").columns if name not in ("host", "a", "b")]
    added = ", ".join(f'coalesce(two."{name}", one."{name}", own."{name}", up."{name}") AS "{name}"' for name in names)
    joined = duckdb.sql(f"""
        SELECT urls.* EXCLUDE (host, a, b), {added} FROM urls
        LEFT JOIN (FROM entities WHERE b <> '') two ON urls.host = two.host AND urls.a = two.a AND urls.b = two.b
        LEFT JOIN (FROM entities WHERE a <> '' AND b = '') one ON urls.host = one.host AND urls.a = one.a
        LEFT JOIN (FROM entities WHERE a = '') own ON urls.host = own.host
        LEFT JOIN (FROM entities WHERE a = '') up ON substr(urls.host, instr(urls.host, '.') + 1) = up.host
        WHERE coalesce(two.prefix, one.prefix, own.prefix, up.prefix) IS NOT NULL
    """)
    joined.write_csv(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
