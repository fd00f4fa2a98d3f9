package googlesql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parity/parity/internal/testkit/standins/duckstand"
)

// Statement is SQL that is ready to run.
type Statement struct {
	Type    string // SELECT, INSERT, SCRIPT and so on
	Columns []Column
	Bytes   int64 // the size of all the partitions that it reads
	// WindowRows counts the most rows that a window with no partitions takes in.
	WindowRows func(context.Context) (int, error)
	// Run gives rows as the REST API spells them, with timestamps in microseconds.
	Run func(context.Context) ([][]*string, error)
}

// translation is what one statement's scopes share.
type translation struct {
	*Database
	home  Dataset
	now   time.Time
	asOf  map[Name]time.Time
	scans []*scan
	// windowed holds the FROM and WHERE of each SELECT that has a window with no partitions.
	windowed []string
}

// Prepare translates a statement. Its error is an [*Error].
func (d *Database) Prepare(sql string, home Dataset) (statement Statement, err error) {
	defer refused(&err)
	const longest = 1 << 20
	if len(sql) > longest {
		refuse("The query is too large. The maximum standard SQL query length is %s characters", "1024.00K")
	}
	tokens, err := lexer.Parse(sql)
	if err != nil {
		refuse("%s", err)
	}
	root := &scope{translation: &translation{Database: d, home: home, now: time.Now(), asOf: map[Name]time.Time{}}, named: map[string]relation{}}
	parts := slices.DeleteFunc(duckstand.Split(tokens, ";"), func(part []duckstand.Token) bool { return len(part) == 0 })
	statements := mapped(parts, func(_ int, part []duckstand.Token) Statement { return whole(part, root.statement) })
	if len(statements) == 1 {
		statements[0].Bytes = root.bytesRead()
		return statements[0], nil
	}
	return change("SCRIPT", func(ctx context.Context) error {
		for _, statement := range statements {
			if _, err := statement.Run(ctx); err != nil {
				return err
			}
		}
		return nil
	}), nil
}

func refused(err *error) {
	switch failure := recover().(type) {
	case nil:
	case *Error:
		*err = failure
	default:
		panic(failure)
	}
}

func change(statementType string, run func(context.Context) error) Statement {
	return Statement{Type: statementType, WindowRows: func(context.Context) (int, error) { return 0, nil },
		Run: func(ctx context.Context) ([][]*string, error) { return nil, run(ctx) }}
}

func (s *scope) statement(c *cursor) Statement {
	switch {
	case c.take("CREATE TABLE"):
		return s.createTable(c)
	case c.take("CREATE VIEW"):
		name := s.qualify(readPath(c))
		c.expect("AS")
		view := Table{view: c.tokens}
		view.Columns = s.query(c).schema()
		s.scans = nil // defining a view reads nothing
		return change("CREATE_VIEW", func(ctx context.Context) error { return s.Create(ctx, name, view) })
	case c.takeOne("DROP TABLE", "DROP VIEW") != "":
		optional, name := c.take("IF EXISTS"), s.qualify(readPath(c))
		return change("DROP_TABLE", func(context.Context) error {
			if err := s.Drop(name); !optional {
				return err
			}
			return nil
		})
	case c.takeOne("INSERT INTO", "INSERT") != "":
		return s.insertion(c)
	case c.take("DELETE FROM"):
		return s.deletion(c)
	case c.take("UPDATE"):
		return s.update(c)
	}
	query := s.query(c)
	return Statement{Type: "SELECT", Columns: query.schema(), WindowRows: s.windowRows, Run: func(ctx context.Context) (rows [][]*string, err error) {
		defer refused(&err)
		return s.texts(ctx, query.converted(func(_ int, e expr) expr { return e.typed().onWire() }).sql)
	}}
}

func (t *translation) windowRows(ctx context.Context) (most int, err error) {
	for _, clauses := range t.windowed {
		rows, err := t.texts(ctx, "SELECT 1"+clauses)
		if err != nil {
			return 0, err
		}
		most = max(most, len(rows))
	}
	return most, nil
}

func (r relation) schema() []Column {
	unnamed := -1
	return mapped(r.columns, func(_ int, e expr) Column {
		if e.alias == "" {
			unnamed++
		}
		return Column{Name: cmp.Or(e.alias, fmt.Sprintf("f%d_", unnamed)), Type: e.typed().Type}
	})
}

func (t *translation) qualify(path []string) Name {
	path = append([]string{t.home.Project, t.home.ID}[:max(0, 3-len(path))], path...)
	if len(path) > 3 || path[1] == "" {
		refuse("Table %q must be qualified with a dataset (e.g. dataset.table).", path[len(path)-1])
	}
	return Name{Dataset{path[0], path[1]}, path[2]}
}

func (t *translation) find(name Name) Table {
	table, err := t.Table(name)
	if err != nil {
		panic(err)
	}
	return table
}

// read gives a table as it was at a time; at the zero time, as it is.
func (s *scope) read(name Name, at time.Time) relation {
	table := s.find(name)
	if table.IsView() {
		return whole(table.view, (&scope{translation: s.translation, depth: s.depth, named: map[string]relation{}}).query)
	}
	earlier, seen := s.asOf[name]
	if seen && !earlier.Equal(at) {
		refuse("Table %s is referenced at more than one point in time", name)
	}
	s.asOf[name] = at
	for _, version := range slices.Backward(table.versions) {
		if at.IsZero() || !version.since.After(at) {
			read := &scan{name: name, table: table, version: version}
			s.scans = append(s.scans, read)
			columns := mapped(table.Columns, func(_ int, c Column) expr { return expr{Type: c.Type, alias: c.Name} })
			if at := table.partitionColumn(); at >= 0 {
				columns[at].pruning = pruning{scan: read, onStored: position(at)}
			}
			return relation{"FROM " + version.stored, columns}
		}
	}
	refuse("Invalid snapshot time for table %s", name)
	return relation{}
}

func (s *scope) createTable(c *cursor) Statement {
	name := s.qualify(readPath(c))
	if !c.peek().Is("(") {
		partitioning := readPartitioning(c)
		c.expect("AS")
		query := s.query(c)
		table := Table{Columns: query.schema(), Partitioning: partitioning}
		rows := query.storedIn(table)
		return change("CREATE_TABLE_AS_SELECT", func(ctx context.Context) error {
			if err := s.Create(ctx, name, table); err != nil {
				return err
			}
			return s.insert(ctx, name, rows)
		})
	}
	table := within(c, func(c *cursor) (table Table) {
		for more := true; more; more = c.take(",") {
			switch {
			case c.take("PRIMARY KEY"):
				table.PrimaryKey = within(c, commas((*cursor).name))
				c.expect("NOT ENFORCED")
			case c.take("FOREIGN KEY"):
				columns := within(c, commas((*cursor).name))
				c.expect("REFERENCES")
				table.ForeignKeys = append(table.ForeignKeys, ForeignKey{columns, s.qualify(readPath(c)), within(c, commas((*cursor).name))})
				c.expect("NOT ENFORCED")
			default:
				table.Columns = append(table.Columns, readColumn(c))
			}
		}
		return table
	})
	table.Partitioning = readPartitioning(c)
	return change("CREATE_TABLE", func(ctx context.Context) error { return s.Create(ctx, name, table) })
}

func (s *scope) insertion(c *cursor) Statement {
	name := s.qualify(readPath(c))
	table := s.find(name)
	var rows string
	if c.take("VALUES") {
		rows = "VALUES " + strings.Join(commas(func(c *cursor) string {
			values := within(c, commas(s.expression))
			table.expectColumns(len(values))
			return "(" + sqlOf(mapped(values, table.assigned)) + ")"
		})(c), ", ")
	} else {
		rows = s.query(c).storedIn(table)
	}
	return change("INSERT", func(ctx context.Context) error { return s.insert(ctx, name, rows) })
}

func (r relation) storedIn(table Table) string {
	table.expectColumns(len(r.columns))
	return r.converted(table.assigned).sql
}

func (t Table) expectColumns(count int) {
	if count != len(t.Columns) {
		refuse("Inserted row has wrong column count; Has %d", count)
	}
}

// assigned gives what a column keeps of a value: no NULL array, no negative zero, no digits past its scale.
func (t Table) assigned(i int, e expr) expr {
	column := t.Columns[i]
	switch e = e.coerced(column.Type); {
	case e.Name == "ARRAY":
		return build(e.Type, "coalesce($1, [])", e)
	case e.is(float):
		return build(float, "CASE WHEN $1 = 0 THEN 0 ELSE $1 END", e)
	case column.Precision > 0:
		return functions["ROUND"]([]expr{e, number(strconv.FormatInt(column.Scale, 10))})
	}
	return e
}

// LoadParquet appends a file to a table, and counts its rows. Columns meet by
// name, and each must have the type that BigQuery infers for it.
func (d *Database) LoadParquet(ctx context.Context, name Name, path string, decimalTypes []string) (count int64, err error) {
	defer refused(&err)
	table, err := d.Table(name)
	if err != nil {
		return 0, err
	}
	file := "read_parquet(" + textConstant(path).sql + ")"
	described, err := d.texts(ctx, "SELECT column_name, column_type, (SELECT count(*) FROM "+file+") FROM (DESCRIBE FROM "+file+")")
	if err != nil {
		return 0, err
	}
	table.expectColumns(len(described))
	values := mapped(table.Columns, func(i int, column Column) expr {
		at := slices.IndexFunc(described, func(found []*string) bool { return *found[0] == column.Name })
		if at < 0 || !parquetType(*described[at][1], decimalTypes).is(column.Type) {
			refuse("Provided Schema does not match Table. Field %s is missing or has changed type", column.Name)
		}
		e := expr{sql: "#" + strconv.Itoa(at+1), Type: column.Type}
		if e.isDecimal() {
			e = build(text, "CAST($1 AS VARCHAR)", e).cast(e.Type)
		}
		return table.assigned(i, e)
	})
	count, _ = strconv.ParseInt(*described[0][2], 10, 64)
	return count, d.insert(ctx, name, "SELECT "+sqlOf(values)+" FROM "+file)
}

func parquetType(stored string, decimalTypes []string) Type {
	var precision, scale int
	if _, err := fmt.Sscanf(stored, "DECIMAL(%d,%d)", &precision, &scale); err != nil {
		return map[string]Type{"BOOLEAN": boolean, "BIGINT": integer, "DOUBLE": float, "VARCHAR": text, "BLOB": binary,
			"DATE": date, "TIMESTAMP": timestamp, "TIMESTAMP WITH TIME ZONE": timestamp}[stored]
	}
	if slices.Contains(decimalTypes, bigNumeric.Name) && (scale > 9 || precision-scale > 29 || !slices.Contains(decimalTypes, numeric.Name)) {
		return bigNumeric
	}
	return numeric
}
