"""Writes the files beside it, so that the tests read what other libraries write.

It needs pyarrow, pandas, fastavro, cramjam and confluent-kafka[avro].
"""

import json
import uuid
from datetime import date, datetime, time, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any

import fastavro
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

HERE = Path(__file__).parent
WHEN = datetime(2024, 3, 25, 14, 5, 0, 123456, timezone.utc)
UUID = uuid.UUID("00112233-4455-6677-8899-aabbccddeeff")


def parquet_types() -> None:
    """Each column has a value and then a null."""
    point = pa.struct([("x", pa.int32()), ("Tags", pa.list_(pa.string()))])
    columns = {
        "int8": (-7, pa.int8()),
        "uint32": (2**32 - 1, pa.uint32()),
        "uint64": (2**64 - 1, pa.uint64()),
        "half": (np.float16(1.5), pa.float16()),
        "float": (0.1, pa.float32()),
        "whole": (3.0, pa.float64()),
        "flag": (True, pa.bool_()),
        "string": ("é\n", pa.string()),
        "binary": (b"\xff\x00", pa.binary()),
        "uuid": (UUID.bytes, pa.uuid()),
        "decimal9": (Decimal("-12.50"), pa.decimal128(9, 2)),
        "decimal30": (Decimal("12345678901234567890.123"), pa.decimal128(30, 3)),
        "date": (date(2024, 3, 25), pa.date32()),
        "clock": (time(14, 5, 1), pa.time64("us")),
        "ms": (WHEN, pa.timestamp("ms", "Asia/Tokyo")),
        "us": (WHEN, pa.timestamp("us")),
        "ns": (-1, pa.timestamp("ns")),
        "floats": ([0.5, -2], pa.list_(pa.float32())),
        "vector": ([1, 2], pa.large_list(pa.int64())),
        "empty": ([], pa.list_(pa.int64())),
        "holes": ([1, None], pa.list_(pa.int64())),
        "matrix": ([[1], [], None, [2, 3]], pa.list_(pa.list_(pa.int32()))),
        "point": ({"x": 4, "Tags": ["a", "b"]}, point),
        "points": ([{"x": 1, "Tags": None}, {"x": None, "Tags": ["c"]}], pa.list_(point)),
        "map": ([("k", 1), ("l", 2)], pa.map_(pa.string(), pa.int32())),
    }
    table = pa.table({name: pa.array([v, None], type) for name, (v, type) in columns.items()})
    plain = {"store_schema": False, "write_statistics": False}
    pq.write_table(table, HERE / "types.parquet", store_decimal_as_integer=True, **plain)
    pq.write_table(
        table.select(["us", "floats"]),
        HERE / "old-types.parquet",
        use_deprecated_int96_timestamps=True,
        use_compliant_nested_type=False,
        **plain,
    )


def parquet_edges() -> None:
    """Row i, from 0, is an edge from i to "n{i % 7}", with a weight unless 3 divides i."""
    table = pa.table(
        {
            "src": range(50),
            "dst": [f"n{i % 7}" for i in range(50)],
            "weight": [i + 0.5 if i % 3 else None for i in range(50)],
        }
    )
    small = {"row_group_size": 30, "write_batch_size": 16, "data_page_size": 1}
    small |= {"store_schema": False, "write_statistics": False, "write_page_checksum": True}
    for codec in ["none", "snappy", "gzip", "zstd", "brotli", "lz4"]:
        pq.write_table(table, HERE / f"edges-{codec}.parquet", compression=codec, **small)
    pq.write_table(
        table,
        HERE / "edges-v2.parquet",
        data_page_version="2.0",
        use_dictionary=False,
        column_encoding={
            "src": "DELTA_BINARY_PACKED",
            "dst": "DELTA_BYTE_ARRAY",
            "weight": "BYTE_STREAM_SPLIT",
        },
        **small,
    )
    frame = pd.DataFrame({"rating": [5, 3], "target": [20, None], "source": ["a", "b"]}, [7, 9])
    frame.astype({"source": "category"}).to_parquet(HERE / "pandas.parquet")


def parquet_row_groups() -> None:
    """Row i is an edge from i % 100 to i // 100 at the time i // 50,000."""
    i = np.arange(150_000)
    table = pa.table({"src": i % 100, "dst": i // 100, "time": i // 50_000})
    pq.write_table(
        table,
        HERE.parents[4] / "connectors/src/test/resources/row-groups.parquet",
        row_group_size=50_000,
        use_dictionary=False,
        compression="zstd",
        compression_level=19,
    )


def record(name: str, /, **fields: Any) -> dict[str, Any]:
    listed = [{"name": field, "type": type} for field, type in fields.items()]
    return {"type": "record", "name": name, "fields": listed}


def logical(name: str, type: str, /, **more: Any) -> dict[str, Any]:
    return {"type": type, "logicalType": name, **more}


def avro_types() -> None:
    """Each field has a value and then a null."""
    decimal = logical("decimal", "fixed", name="D", size=9, precision=20, scale=3)
    fields = {
        "float": (0.1, "float"),
        "flag": (True, "boolean"),
        "string": ("é\n", "string"),
        "symbol": ("b", {"type": "enum", "name": "E", "symbols": ["a", "b"]}),
        "uuid": (UUID, logical("uuid", "string")),
        "decimal": (Decimal("-12.50"), logical("decimal", "bytes", precision=9, scale=2)),
        "fixed": (Decimal("12345678901234567.123"), decimal),
        "date": (date(2024, 3, 25), logical("date", "int")),
        "clock": (time(14, 5, 1), logical("time-micros", "long")),
        "ms": (WHEN, logical("timestamp-millis", "long")),
        "us": (WHEN.replace(tzinfo=None), logical("local-timestamp-micros", "long")),
        "floats": ([0.5, -2], {"type": "array", "items": "double"}),
        "map": ({"k": 1}, {"type": "map", "values": "int"}),
        "chain": (
            {"x": 1, "next": {"x": "two"}},
            record("C", x=["int", "string"], next=["null", "C"]),
        ),
    }
    schema = record("Types", **{name: ["null", type] for name, (_, type) in fields.items()})
    with (HERE / "types.avro").open("wb") as out:
        fastavro.writer(out, schema, [{n: v for n, (v, _) in fields.items()}, {}], codec="snappy")


def confluent_records() -> None:
    """A topic whose schema changes twice, and then an update and a delete from Debezium."""
    first = record("Edge", src="long", dst="long")
    second = record("Edge", note="string", dst="long", src="long", weight=["null", "float"])
    third = record("Edge", payer=["long", "string"], dst="long")
    third["fields"][0]["aliases"] = ["src"]
    row = record(
        "Value",
        src="int",
        dst="int",
        weight=record("io.debezium.data.VariableScaleDecimal", scale="int", value="bytes"),
        time={"type": "long", "connect.name": "io.debezium.time.MicroTimestamp"},
    )
    envelope = record(
        "Envelope",
        before=["null", row],
        after=["null", "Value"],
        source=record("Source", connector="string", ts_ms="long"),
        op="string",
    )
    old = {"src": 1, "dst": 2, "weight": {"scale": 2, "value": b"\x04\xd2"}, "time": 1_500_000}
    source = {"connector": "postgresql", "ts_ms": 9000}
    data = [
        (first, {"src": 1, "dst": 2}),
        (second, {"note": "x", "src": 3, "dst": 4, "weight": 0.5}),
        (first, {"src": 5, "dst": 6}),
        (third, {"payer": "ann", "dst": 8}),
        (envelope, {"before": old, "after": old | {"dst": 3}, "source": source, "op": "u"}),
        (envelope, {"before": old | {"src": 0, "dst": 0}, "source": source, "op": "d"}),
    ]
    registry = SchemaRegistryClient.new_client({"url": "mock://"})
    context = SerializationContext("edges", MessageField.VALUE)
    schemas, records = {}, []
    for schema, datum in data:
        framed = AvroSerializer(registry, json.dumps(schema))(datum, context)
        schemas[int.from_bytes(framed[1:5], "big")] = json.dumps(schema)
        records.append(framed.hex())
    text = json.dumps({"schemas": schemas, "records": records}, indent=2)
    (HERE / "confluent.json").write_text(text + "\n")


parquet_types()
parquet_edges()
parquet_row_groups()
avro_types()
confluent_records()
