"""Datasette, with the tables /data/rows.json and /data/empty.json. It rejects a size over its cap."""

import sqlite3

from datasette.app import Datasette
from rows import MAX_PAGE_SIZE, ROWS

# The database lasts as long as this connection.
connection = sqlite3.connect("file:data?mode=memory&cache=shared", uri=True)
with connection:
    for table in ("rows", "empty"):
        connection.execute(f"CREATE TABLE {table} (id INTEGER, name TEXT PRIMARY KEY)")
    connection.executemany("INSERT INTO rows VALUES (?, ?)", ROWS)

datasette = Datasette(
    settings={"max_returned_rows": MAX_PAGE_SIZE, "default_page_size": 5, "suggest_facets": False}
)
datasette.add_memory_database("data")
app = datasette.app()
