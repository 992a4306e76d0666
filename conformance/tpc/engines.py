"""Runs one script of the TPC benchmark: engines.py PEER THREADS REQUEST.

REQUEST is JSON with the tables and the steps (see contender.go). The answer is printed with tabs between its fields.
For a library, the last line is the script's seconds, without starting Python and importing it.

With a master in the request, one Spark application answers each line of standard input, which has a script's steps (see session.go).
"""

import json
import os
import resource
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any

Rows = Iterable[Iterable[Any]]
Request = dict[str, Any]
Run = Callable[[Request], Rows]


def column_type(hive_type: str, names: dict[str, Any], decimal: Callable[..., Any]) -> Any:
    name, _, sizes = hive_type.rstrip(")").partition("(")
    return decimal(*map(int, sizes.split(","))) if name == "decimal" else names.get(name, names["string"])


def with_polars(threads: int) -> Run:
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    # A query that Polars plans as a cross product must fail, and not take the machine's memory.
    resource.setrlimit(resource.RLIMIT_DATA, (8 << 30, 8 << 30))
    import polars as pl

    types = {"int": pl.Int32, "bigint": pl.Int64, "double": pl.Float64, "date": pl.Date, "string": pl.String}

    def scan(table: Request) -> Any:
        if table["Parquet"]:
            return pl.scan_parquet(table["Files"])
        schema = {name: column_type(kind, types, pl.Decimal) for name, kind in table["Columns"]}
        return pl.scan_csv(table["Files"], separator="|", has_header=False, quote_char=None, schema=schema, extra_columns="ignore")

    def run(request: Request) -> Rows:
        context = pl.SQLContext({table["Name"]: scan(table) for table in request["tables"]})
        for step in request["steps"][:-1]:
            frame = context.execute(step["Query"])
            context.register(step["Name"], frame.collect(engine="streaming") if step["Kind"] == "table" else frame)
        return list(context.execute(request["steps"][-1]["Query"]).collect(engine="streaming").rows())

    return run


def with_chdb(threads: int) -> Run:
    from chdb import session

    types = {"int": "Int32", "bigint": "Int64", "double": "Float64", "date": "Date32", "string": "String"}
    settings = f"""SET max_threads={threads}, max_parsing_threads={threads}, max_memory_usage={8 << 30}, join_use_nulls=1, group_by_use_nulls=1,
        union_default_mode='DISTINCT', intersect_default_mode='DISTINCT', joined_subquery_requires_alias=0, cast_keep_nullable=1,
        format_csv_delimiter='|', format_csv_allow_double_quotes=0, input_format_csv_trim_whitespaces=0, input_format_csv_detect_header=0,
        format_tsv_null_representation='NULL'"""
    database = session.Session()
    database.query(settings)

    def scan(table: Request) -> str:
        if table["Parquet"]:
            return f"file('{table['Files']}', Parquet)"
        # TPC-H has no nulls, and is read faster without their flags.
        shape = "Nullable({})" if any(name.endswith("_sk") for name, _ in table["Columns"]) else "{}"
        columns = (f"{name} {shape.format(column_type(kind, types, 'Decimal({}, {})'.format))}" for name, kind in table["Columns"])
        return f"file('{table['Files']}', CSV, '{', '.join(columns)}')"

    def run(request: Request) -> Rows:
        for table in request["tables"]:
            database.query(f"CREATE VIEW {table['Name']} AS SELECT * FROM {scan(table)}")
        for step in request["steps"][:-1]:
            engine = "ENGINE = Memory" if step["Kind"] == "table" else ""
            database.query(f"CREATE {step['Kind']} {step['Name']} {engine} AS {step['Query']}")
        answer = database.query(request["steps"][-1]["Query"], "TabSeparatedRaw")
        return [[line] for line in answer.bytes().decode().splitlines()]

    return run


def with_spark(threads: int) -> Run:
    from pyspark.sql import SparkSession

    def run(request: Request) -> Rows:
        os.chdir(request["work"])
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        settings = {"driver.memory": "4g", "ui.enabled": "false", "sql.ansi.enabled": "false", "sql.shuffle.partitions": str(2 * threads)}
        spark = SparkSession.builder.master(f"local[{threads}]").config(map={f"spark.{k}": v for k, v in settings.items()}).getOrCreate()
        for table in request["tables"]:
            if table["Parquet"]:
                frame = spark.read.parquet(f"file://{table['Files']}")
            else:
                schema = ", ".join(f"{name} {'string' if 'char' in kind else kind}" for name, kind in table["Columns"])
                frame = spark.read.csv(f"file://{table['Files']}", schema=schema, sep="|", quote="")
            frame.createTempView(table["Name"])
        for step in request["steps"][:-1]:
            spark.sql(step["Query"]).createTempView(step["Name"])
        return list(spark.sql(request["steps"][-1]["Query"]).collect())

    return run


def serve_spark_sql(request: Request, slots: int) -> None:
    from pyspark.sql import SparkSession

    os.chdir(request["work"])
    settings = {
        "sql.ansi.enabled": "false",
        "sql.shuffle.partitions": str(2 * slots),
        "sql.autoBroadcastJoinThreshold": "64m",
        "sql.statistics.fallBackToHdfs": "true",
        "hadoop.mapreduce.input.fileinputformat.split.minsize": str(128 << 20),
        "hadoop.javax.jdo.option.ConnectionURL": "jdbc:derby:memory:tpc;create=true",
        "locality.wait": "0",
    }
    builder = SparkSession.builder.master(request["master"]).config(map={f"spark.{k}": v for k, v in settings.items()})
    spark = builder.enableHiveSupport().getOrCreate()
    # Spark reads text faster through Hive's SerDe than with its CSV reader.
    for table in request["tables"]:
        columns = ", ".join(f"{name} {'string' if 'char' in kind else kind}" for name, kind in table["Columns"])
        nulls = "" if table["KeepsEmptyText"] else "NULL DEFINED AS ''"
        layout = f"ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' {nulls} LOCATION 'file://{os.path.dirname(table['Files'])}'"
        spark.sql(f"CREATE EXTERNAL TABLE {table['Name']} ({columns}) {layout}")
    for line in sys.stdin:
        *definitions, answer = json.loads(line)
        for step in definitions:
            spark.sql(step["Query"]).createOrReplaceTempView(step["Name"])
        show(spark.sql(answer["Query"]).collect())
        print(request["end"], flush=True)
    spark.stop()


def show(rows: Rows) -> None:
    for row in rows:
        print(*("NULL" if field is None else field for field in row), sep="\t")


def main(peer: str, threads: str, text: str) -> None:
    # The runner shows only the start of an error.
    sys.tracebacklimit = 0
    request = json.loads(text)
    if "master" in request:
        return serve_spark_sql(request, int(threads))
    run = {"Polars": with_polars, "chDB": with_chdb, "Spark": with_spark}[peer](int(threads))
    clock = time.process_time if request["cpu"] else time.perf_counter
    start = clock()
    rows = run(request)
    seconds = clock() - start
    show(rows)
    if peer != "Spark":
        print(seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
