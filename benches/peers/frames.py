"""The `votes` and `calls` tables in DuckDB and in polars, each on one thread.

Each query knows the one form that its file has, reads only the keys that it needs, and checks
nothing. As a program, it writes one table to a file: `frames.py LIBRARY QUERY PATH FORMAT OUT`.
"""

import os
import sys
from functools import cache
from typing import Any

os.environ["POLARS_MAX_THREADS"] = "1"

_RECORDS = """
records AS (
    SELECT row_number() OVER () AS line, *
    FROM read_json($path, format = 'newline_delimited', columns = {{{columns}}})
)"""
_JOINED = """
SELECT $path AS file, c.line, conversation, tool, c.call_id, arguments,
    r.line IS NOT NULL AS answered, is_error, output_bytes, 1::BIGINT AS "column"
FROM calls c LEFT JOIN results r USING (line, call_id)
ORDER BY c.nth
"""

_VOTES = _RECORDS.format(
    columns="""id: 'VARCHAR', rounds: 'STRUCT(number BIGINT, round_type VARCHAR,
        responses STRUCT(role VARCHAR, vote VARCHAR, position VARCHAR)[])[]'"""
)
_CHAT = _RECORDS.format(
    columns="""_id: 'VARCHAR', messages: 'STRUCT(content VARCHAR, tool_call_id VARCHAR,
        tool_calls STRUCT(id VARCHAR, function STRUCT(name VARCHAR, arguments VARCHAR))[])[]'"""
)
# A message's content is a string or a list. With errors ignored, a string reads as null.
_ANTHROPIC = _RECORDS.format(
    columns="""_id: 'VARCHAR', messages: 'STRUCT(content STRUCT(id VARCHAR, name VARCHAR,
        input JSON, tool_use_id VARCHAR, content VARCHAR, is_error BOOLEAN)[])[]'"""
).replace("format =", "ignore_errors = true, format =")

SQL = {
    "votes": f"""
        WITH {_VOTES},
        rounds AS (SELECT line, id, unnest(rounds, max_depth := 2) FROM records),
        responses AS (
            SELECT line, id, number, round_type, unnest(responses, max_depth := 2) FROM rounds
        )
        SELECT $path AS file, line, id AS decision, number AS round, round_type, role AS seat,
            vote, position
        FROM responses""",
    "chat": f"""
        WITH {_CHAT},
        messages AS MATERIALIZED (
            SELECT line, _id, m.tool_calls, m.tool_call_id, strlen(m.content) AS output_bytes
            FROM (SELECT line, _id, unnest(messages) AS m FROM records)
        ),
        calls AS (
            SELECT row_number() OVER () AS nth, line, _id AS conversation, c.id AS call_id,
                c.function.name AS tool, c.function.arguments AS arguments
            FROM (SELECT line, _id, unnest(tool_calls) AS c FROM messages)
        ),
        results AS (
            SELECT line, tool_call_id AS call_id, NULL::BOOLEAN AS is_error, output_bytes
            FROM messages WHERE tool_call_id IS NOT NULL
        ) {_JOINED}""",
    "anthropic": f"""
        WITH {_ANTHROPIC},
        blocks AS MATERIALIZED (
            SELECT row_number() OVER () AS nth, line, _id, b.id, b.name, b.input, b.tool_use_id,
                b.is_error, strlen(b.content) AS output_bytes
            FROM (
                SELECT line, _id, unnest(m.content) AS b
                FROM (SELECT line, _id, unnest(messages) AS m FROM records)
            )
        ),
        calls AS (
            SELECT nth, line, _id AS conversation, id AS call_id, name AS tool,
                input::VARCHAR AS arguments
            FROM blocks WHERE id IS NOT NULL
        ),
        results AS (
            SELECT line, tool_use_id AS call_id, is_error, output_bytes
            FROM blocks WHERE tool_use_id IS NOT NULL
        ) {_JOINED}""",
}


@cache
def _connection() -> Any:
    import duckdb

    return duckdb.connect(config={"threads": 1})


def _sql(query: str, path: str) -> str:
    return SQL[query].replace("$path", "'{}'".format(path.replace("'", "''")))


def duckdb_table(query: str, path: str) -> Any:
    return _connection().sql(_sql(query, path)).to_arrow_table()


def polars_plan(query: str, path: str) -> Any:
    """A lazy frame. There is none for Anthropic's form, whose `content` has two types."""
    import polars as pl

    assert pl.thread_pool_size() == 1

    def items(**members: Any) -> Any:
        return pl.List(pl.Struct(members))

    def records(**schema: Any) -> Any:
        return pl.scan_ndjson(path, schema=schema, row_index_name="line", row_index_offset=1)

    place = pl.lit(path).alias("file"), pl.col("line").cast(pl.Int64)
    if query == "votes":
        responses = items(role=pl.String, vote=pl.String, position=pl.String)
        rounds = items(number=pl.Int64, round_type=pl.String, responses=responses)
        rows = records(id=pl.String, rounds=rounds).explode("rounds").unnest("rounds")
        rows = rows.explode("responses").unnest("responses")
        rows = rows.rename({"id": "decision", "number": "round", "role": "seat"})
        return rows.select(*place, "decision", "round", "round_type", "seat", "vote", "position")
    calls = items(id=pl.String, function=pl.Struct({"name": pl.String, "arguments": pl.String}))
    listed = items(content=pl.String, tool_call_id=pl.String, tool_calls=calls)
    messages = records(_id=pl.Int64, messages=listed).explode("messages").unnest("messages")
    messages = messages.with_columns(pl.col("content").str.len_bytes().cast(pl.Int64)).cache()
    results = messages.drop_nulls("tool_call_id").select(
        "line", id="tool_call_id", output_bytes="content"
    )
    asked = messages.select("line", "_id", "tool_calls").drop_nulls("tool_calls")
    asked = asked.explode("tool_calls").unnest("tool_calls").unnest("function")
    return asked.join(results, on=["line", "id"], how="left", maintain_order="left").select(
        *place,
        conversation=pl.col("_id").cast(pl.String),
        tool="name",
        call_id="id",
        arguments="arguments",
        answered=pl.col("output_bytes").is_not_null(),
        is_error=pl.lit(None, pl.Boolean),
        output_bytes="output_bytes",
        column=pl.lit(1, pl.Int64),
    )


def polars_table(query: str, path: str) -> Any:
    return polars_plan(query, path).collect()


def write(library: str, query: str, path: str, format: str, out: str) -> None:
    if library == "DuckDB":
        format = format.removesuffix("l")
        _connection().execute(f"COPY ({_sql(query, path)}) TO '{out}' (FORMAT {format})")
    else:
        getattr(polars_plan(query, path), f"sink_{format.replace('jsonl', 'ndjson')}")(out)


if __name__ == "__main__":
    write(*sys.argv[1:])
