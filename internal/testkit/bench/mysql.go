package main

import (
	"database/sql"
	"net/url"
	"os"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// mysql gives the URL of a database of that name with the table lineitem. The
// server is MySQL 8, since reladiff needs the MD5 that 9.6 lacks.
func (b *bench) mysql(name string) string {
	address, config := must(url.Parse(os.Getenv("PARITY_TEST_MYSQL8"))), mysql.NewConfig()
	config.Addr, config.User, config.MultiStatements = address.Host, address.User.Username(), true
	config.Passwd, _ = address.User.Password()
	server := sql.OpenDB(must(mysql.NewConnector(config)))
	defer server.Close()
	address.Path = name
	var loaded bool
	check(server.QueryRow("SELECT COUNT(*) > 0 FROM information_schema.schemata WHERE schema_name = ?", name).Scan(&loaded))
	if loaded {
		return address.String()
	}
	columns := b.sql("SELECT string_agg(column_name || ' ' || column_type, ', ') FROM (DESCRIBE '%s')", b.parquet(name, 1)).output
	b.sql("COPY (FROM '%s' ORDER BY %s) TO 'load.tsv' (HEADER false, DELIMITER '\t', QUOTE '')", b.parquet(name, 1), lineitemKey)
	rows := b.path("load.tsv")
	mysql.RegisterLocalFile(rows)
	must(server.Exec("SET GLOBAL local_infile = 1; CREATE DATABASE " + name + "; USE " + name + ";" +
		" CREATE TABLE lineitem (" + strings.ReplaceAll(columns, "VARCHAR", "VARCHAR(64)") + ", PRIMARY KEY (" + lineitemKey + "))"))
	must(server.Exec("LOAD DATA LOCAL INFILE '" + rows + "' INTO TABLE " + name + ".lineitem"))
	check(os.Remove(rows))
	return address.String()
}
