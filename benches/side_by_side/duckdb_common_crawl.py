"""The filter in DuckDB: duckdb_common_crawl.py VERTICES EDGES ENTITIES NEIGHBOURS OUT.

It is told the files' types and dialect, keeps no order, and checks nothing. It knows no aliases of sites.
"""

import sys

import duckdb

vertex_files, edge_files, entities, neighbours, out = sys.argv[1:]
DIALECT = "delim = '\t', header = false, quote = '', escape = '', auto_detect = false"
vertices = f"read_csv('{vertex_files}', columns = {{id: 'UINTEGER', name: 'VARCHAR'}}, {DIALECT})"
edges = f"read_csv('{edge_files}', columns = {{s: 'UINTEGER', t: 'UINTEGER'}}, {DIALECT})"

# DuckDB cannot tell the size of a gzipped file, so its own order of joins holds the edges and takes twice as long.
# A join on the first 12 characters leaves few hosts to compare whole. The workload has no shorter prefix.
duckdb.sql(f"""
SET preserve_insertion_order = false;
SET disabled_optimizers = 'join_order,build_side_probe_side';
CREATE MACRO turned(host) AS array_to_string(list_reverse(string_split(host, '.')), '.');
CREATE TABLE prefixes AS SELECT id AS entity, turned(prefix) || '.' AS start FROM read_csv('{entities}');
CREATE TABLE owned AS
    SELECT id, arg_max(entity, length(start)) AS entity
    FROM (SELECT id, name || '.' AS name FROM {vertices})
    JOIN prefixes ON left(name, 12) = left(start, 12) AND starts_with(name, start)
    GROUP BY id;
""")
if neighbours == "True":
    query = rf"""
    WITH cited AS MATERIALIZED (SELECT s, entity AS target FROM {edges} JOIN owned ON t = id)
    SELECT coalesce(entity, turned(regexp_replace(name, '\.(www|m)$', ''))) AS source, target, count(*) AS weight
    FROM {vertices} v JOIN cited ON s = v.id LEFT JOIN owned ON s = owned.id
    WHERE entity IS DISTINCT FROM target GROUP BY ALL"""
else:
    query = f"""
    SELECT a.entity AS source, b.entity AS target, count(*) AS weight
    FROM {edges} JOIN owned a ON s = a.id JOIN owned b ON t = b.id
    WHERE a.entity <> b.entity GROUP BY ALL"""
duckdb.sql(f"COPY ({query}) TO '{out}'")
