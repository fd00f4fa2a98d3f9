"""Usage: FOLDER. Writes the Delta table FOLDER/orders, and prints a time before its deletions."""
import datetime
import decimal
import sys
import time

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

REGIONS: list[str | None] = ["north", "a b/c:d%", None]


def orders(ids: range) -> pa.Table:
    start = datetime.datetime(2025, 3, 1, tzinfo=datetime.UTC)
    return pa.table({
        "id": pa.array(ids, pa.int64()),
        "region": pa.array([REGIONS[i % 3] for i in ids], pa.string()),
        "amount": pa.array([decimal.Decimal(i) / 4 for i in ids], pa.decimal128(12, 2)),
        "placed_at": pa.array([start + datetime.timedelta(hours=i) for i in ids], pa.timestamp("us", "UTC")),
    })


path: str = sys.argv[1] + "/orders"
write_deltalake(path, orders(range(0, 60)), partition_by=["region"])
write_deltalake(path, orders(range(60, 100)), mode="append")
print(datetime.datetime.now(datetime.UTC).isoformat())
time.sleep(0.01)
DeltaTable(path).delete("id % 10 = 0")
DeltaTable(path).create_checkpoint()
DeltaTable(path).update({"amount": "amount + 1"}, predicate="id = 7")
DeltaTable(path).optimize.compact()
