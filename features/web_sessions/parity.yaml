# The tables are files here. To check real engines, change only these URLs:
#   source: spark://reader@cluster:10000/web
#   target: trino://reader@trino:8443/iceberg/web
warehouses:
  source: file:old
  target: file:new
