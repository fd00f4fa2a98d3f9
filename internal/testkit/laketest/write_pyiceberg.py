"""Usage: NAME=VALUE... Writes the Iceberg table shop.orders to the catalog with these
properties, and prints a time before its deletions."""
import datetime
import decimal
import sys
import time

import pyarrow as pa
from pyiceberg.catalog import load_catalog

REGIONS: list[str | None] = ["north", "a b/c:d%", None]


def orders(ids: range, amount: str, extra: int = 0) -> pa.Table:
    start = datetime.datetime(2025, 3, 1, tzinfo=datetime.UTC)
    return pa.table({
        "id": pa.array(ids, pa.int64()),
        "region": pa.array([REGIONS[i % 3] for i in ids], pa.string()),
        amount: pa.array([decimal.Decimal(i) / 4 + extra for i in ids], pa.decimal128(12, 2)),
        "placed_at": pa.array([start + datetime.timedelta(hours=i) for i in ids], pa.timestamp("us", "UTC")),
    })


catalog = load_catalog("test", **dict(argument.split("=", 1) for argument in sys.argv[1:]))
catalog.create_namespace("shop")
table = catalog.create_table("shop.orders", orders(range(0), "total").schema)
table.append(orders(range(0, 60), "total"))
with table.update_spec() as spec:
    spec.add_identity("region")
with table.update_schema() as schema:
    schema.rename_column("total", "amount")
table.append(orders(range(60, 100), "amount"))
print(datetime.datetime.now(datetime.UTC).isoformat())
time.sleep(0.01)
table.delete("id in (0, 10, 20, 30, 40, 50, 60, 70, 80, 90)")
table.overwrite(orders(range(7, 8), "amount", extra=1), overwrite_filter="id = 7")
