# The tables are files here. To check real engines, change only these URLs:
#   source: hive://reader@legacy:10000/reports
#   target: snowflake://reader@account/REPORTS/PUBLIC?warehouse=VALIDATION
warehouses:
  source: file:old
  target: file:new
