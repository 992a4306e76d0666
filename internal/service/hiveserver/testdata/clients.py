"""Uses a server through PyHive and impyla. It takes the binary port, the HTTP port and the password."""

import datetime
import decimal
import sys
from collections.abc import Callable
from typing import Any

from impala import dbapi as impyla
from pyhive import hive
from TCLIService import ttypes

HOST = "127.0.0.1"
PORT, HTTP_PORT, PASSWORD = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
KINDS = "select 1 i, 2.5d d, 'é' s, cast(null as int) n, 1.50 x, timestamp '2020-01-02 03:04:05.5' t, true b"
VALUES = (1, 2.5, "é", None, decimal.Decimal("1.5"), datetime.datetime.fromisoformat("2020-01-02 03:04:05.500"), True)


def same(got: object, want: object) -> None:
    if got != want:
        raise AssertionError(f"got {got!r}, want {want!r}")


def failure(work: Callable[..., object], *args: object) -> str:
    try:
        work(*args)
    except Exception as error:  # noqa: BLE001
        return str(error)
    raise AssertionError("it did not fail")


def queries(cursor: Any) -> None:
    cursor.execute(KINDS)
    same([column[0] for column in cursor.description], list("idsnxtb"))
    same([tuple(row) for row in cursor.fetchall()], [VALUES])
    cursor.execute("select if(p % 9 = 0, null, p) from (select posexplode(split(space(25000), ' ')) as (p, v)) t")
    same([row[0] for row in cursor.fetchall()], [p if p % 9 else None for p in range(25001)])
    cursor.execute("create table if not exists pets (name string, age int)")
    cursor.execute("show tables 'pets'")
    same(cursor.fetchall(), [("pets",)])
    cursor.execute("describe pets")
    same([row[:2] for row in cursor.fetchall()], [("name", "string"), ("age", "int")])
    same("Table not found nothing" in failure(cursor.execute, "select * from nothing"), True)


def with_pyhive(password: str) -> Any:
    return hive.connect(HOST, PORT, username="anyone", password=password, auth="CUSTOM")


def with_pyhive_over_http(password: str) -> Any:
    return hive.connect(HOST, HTTP_PORT, scheme="http", username="anyone", password=password, auth="BASIC")


def with_impyla(password: str) -> Any:
    return impyla.connect(HOST, PORT, user="anyone", password=password, auth_mechanism="PLAIN")


def with_impyla_over_http(password: str) -> Any:
    return impyla.connect(HOST, HTTP_PORT, user="anyone", password=password, auth_mechanism="PLAIN", use_http_transport=True, retries=1)


for connect in (with_pyhive, with_pyhive_over_http, with_impyla, with_impyla_over_http):
    failure(lambda connect=connect: connect("wrong").cursor())
    queries(connect(PASSWORD).cursor())

cursor = with_impyla(PASSWORD).cursor()
same((cursor.database_exists("default"), cursor.table_exists("pets"), cursor.table_exists("nothing")), (True, True, False))
same(cursor.get_table_schema("pets", "default"), [("name", "STRING"), ("age", "INT")])

# The first version of the protocol takes rows, not columns.
calls = with_pyhive(PASSWORD).client
session = calls.OpenSession(ttypes.TOpenSessionReq(client_protocol=0)).sessionHandle
operation = calls.ExecuteStatement(ttypes.TExecuteStatementReq(session, KINDS)).operationHandle
(row,) = calls.FetchResults(ttypes.TFetchResultsReq(operation, maxRows=5)).results.rows
one, double, text, null = row.colVals[:4]
same((one.i32Val.value, double.doubleVal.value, text.stringVal.value, null.i32Val.value), VALUES[:4])
print("passed")
