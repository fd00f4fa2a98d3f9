package warehouses

import "context"

// Catalog is a session that can list its warehouse's tables, in a number of
// queries that does not grow with theirs where the engine allows.
type Catalog interface {
	// Schemas lists the schemas that are not the system's.
	Schemas(ctx context.Context) ([]Schema, error)
	// TablesIn lists the tables and views of schemas named as Schemas names them.
	// The partitions of a table are not listed.
	TablesIn(ctx context.Context, schemas []string) ([]Table, error)
}

// Schema is a schema, a dataset, or what Hive and MySQL call a database.
type Schema struct {
	Name string
	// Default marks the schema in which a bare table name is looked up, and
	// Named says that the URL chose it.
	Default, Named bool
}

// Table is a catalog's entry. Names are spelt as the engine stores them.
type Table struct {
	Schema, Name string
	View         bool
	Columns      []Column
	PrimaryKey   []string
	ForeignKeys  []ForeignKey
	// PartitionedBy lists the columns that the table is partitioned on.
	PartitionedBy []string
	// MayBeEmpty says that the catalog knows of no rows. Only a query can confirm that.
	MayBeEmpty bool
	// Import is a package that a Go suite needs for this table, beside its engine's.
	Import string
}

// ForeignKey says that some columns refer to columns of another table.
type ForeignKey struct {
	Columns       []string
	Schema, Table string
	References    []string
}

// Identifier is a session that can say what it is connected to.
type Identifier interface {
	Identify(ctx context.Context) (Server, error)
}

// Server is what a report records of a warehouse. It holds no secret, and leaves empty what does not apply.
type Server struct {
	Engine, Version, Host, Database, User string
	// Encrypted and Verified say whether the connection uses TLS, and checks the server's certificate.
	Encrypted, Verified bool
}
