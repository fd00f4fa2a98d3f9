# Two folders of files stand in for the warehouses. In a real suite these are
# URLs such as postgres://reader:${PGPASSWORD}@legacy/shop.
warehouses:
  source: file:legacy
  target: file:migrated
