package main

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

const lineitemKey = "l_orderkey, l_linenumber"

var lineitemColumns = strings.Fields(`l_orderkey l_partkey l_suppkey l_linenumber l_quantity l_extendedprice l_discount l_tax
	l_returnflag l_linestatus l_shipdate l_commitdate l_receiptdate l_shipinstruct l_shipmode l_comment`)

// variant is a copy of LINEITEM with planted differences.
type variant struct {
	name string
	// query selects the copy from the view source.
	query string
}

var variants = []variant{
	{"same", "SELECT * FROM source"},
	{"sparse", `SELECT * REPLACE (CASE WHEN n <= 80 THEN l_extendedprice + 0.01 ELSE l_extendedprice END::DECIMAL(15,2) AS l_extendedprice,
		CASE WHEN n BETWEEN 81 AND 160 THEN upper(l_comment) || '!' ELSE l_comment END AS l_comment,
		CASE WHEN n BETWEEN 161 AND 180 THEN l_linenumber + 7 ELSE l_linenumber END AS l_linenumber)
		FROM source LEFT JOIN (SELECT l_orderkey, l_linenumber, row_number() OVER () AS n FROM
			(SELECT l_orderkey, l_linenumber FROM source ORDER BY hash(l_orderkey, l_linenumber) LIMIT 180)) USING (l_orderkey, l_linenumber)`},
	{"dense", `SELECT * REPLACE (CASE WHEN l_partkey % 10 = 0 THEN l_extendedprice + 0.01 ELSE l_extendedprice END::DECIMAL(15,2) AS l_extendedprice) FROM source`},
}

// counts are the right answer of a comparison of rows.
type counts struct{ Missing, Extra, Changed int64 }

func (b *bench) planted(v variant, scale int) counts {
	switch v.name {
	case "sparse":
		return counts{20, 20, 160}
	case "dense":
		changed := b.sql("SELECT count(*) FROM '%s' WHERE l_partkey %% 10 = 0", b.parquet("source", scale)).output
		return counts{Changed: must(strconv.ParseInt(changed, 10, 64))}
	}
	return counts{}
}

// parquet gives the file of the source or of a variant, generating all of that scale at first.
func (b *bench) parquet(name string, scale int) string {
	file := func(name string) string { return fmt.Sprintf("%s_%d.parquet", name, scale) }
	if b.lacks(file(variants[len(variants)-1].name)) {
		b.sql("ATTACH 'tpch.duckdb' AS tpch; USE tpch; CALL dbgen(sf = %d); COPY lineitem TO '%s'", scale, file("source"))
		check(os.Remove(b.path("tpch.duckdb")))
		for _, v := range variants {
			b.sql("CREATE VIEW source AS FROM '%s'; COPY (SELECT %s FROM (%s)) TO '%s'",
				file("source"), strings.Join(lineitemColumns, ", "), v.query, file(v.name))
		}
	}
	return b.path(file(name))
}

// duckDB gives a database with the table lineitem.
func (b *bench) duckDB(name string) string {
	file := name + ".duckdb"
	if b.lacks(file) {
		b.sql("ATTACH '%s' AS db; CREATE TABLE db.lineitem AS FROM '%s'", file, b.parquet(name, 1))
	}
	return b.path(file)
}

// undated gives a database with the source and every variant, as reladiff can
// read them: in an older format, and with timestamps for dates.
func (b *bench) undated() string {
	const file, retyped = "undated.duckdb", "l_shipdate::TIMESTAMP AS l_shipdate, l_commitdate::TIMESTAMP AS l_commitdate, l_receiptdate::TIMESTAMP AS l_receiptdate"
	if b.lacks(file) {
		for _, v := range append([]variant{{name: "source"}}, variants...) {
			b.sql("ATTACH '%s' AS db (STORAGE_VERSION 'v1.4.0'); CREATE TABLE db.%s AS SELECT * REPLACE (%s) FROM '%s'", file, v.name, retyped, b.parquet(v.name, 1))
		}
	}
	return b.path(file)
}

// postgres gives the URL of a database of that name with the table lineitem.
func (b *bench) postgres(name string) string {
	ctx, address := context.Background(), must(url.Parse(os.Getenv("PARITY_TEST_POSTGRES")))
	server := must(pgconn.Connect(ctx, address.String()))
	defer server.Close(ctx)
	address.Path = name
	if found := must(server.Exec(ctx, "SELECT FROM pg_database WHERE datname = '"+name+"'").ReadAll()); found[0].CommandTag.RowsAffected() > 0 {
		return address.String()
	}
	check(server.Exec(ctx, "CREATE DATABASE "+name).Close())
	database := must(pgconn.Connect(ctx, address.String()))
	defer database.Close(ctx)
	columns := b.sql("SELECT string_agg(column_name || ' ' || column_type, ', ') FROM (DESCRIBE '%s')", b.parquet(name, 1)).output
	b.sql("COPY (FROM '%s') TO 'load.csv' (HEADER false)", b.parquet(name, 1))
	rows := must(os.Open(b.path("load.csv")))
	defer rows.Close()
	check(database.Exec(ctx, "BEGIN; CREATE TABLE lineitem ("+columns+")").Close())
	must(database.CopyFrom(ctx, rows, "COPY lineitem FROM STDIN (FORMAT csv, FREEZE)"))
	check(database.Exec(ctx, "ALTER TABLE lineitem ADD PRIMARY KEY ("+lineitemKey+"); ANALYZE lineitem; COMMIT").Close())
	check(os.Remove(rows.Name()))
	return address.String()
}
