package snowflake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/parity/parity/warehouses"
)

// path is a name as Snowflake stores it: a database, a schema and perhaps a table.
type path []string

func (p path) String() string {
	parts := make([]string, len(p))
	for i, part := range p {
		parts[i] = dialect.Name(part)
	}
	return strings.Join(parts, ".")
}

// place is where a connection is.
type place struct{ account, version, user, database, schema string }

func (s *session) place(ctx context.Context) (place, error) {
	if s.conn.place == nil {
		// An account's locator is unique only within its region.
		row, err := s.one(ctx, "SELECT CURRENT_REGION() || '.' || CURRENT_ACCOUNT() AS A, CURRENT_VERSION() AS V, CURRENT_USER() AS U,"+
			" CURRENT_DATABASE() AS D, CURRENT_SCHEMA() AS S", "A", "V", "U", "D", "S")
		if err != nil {
			return place{}, err
		}
		s.conn.place = &place{account: row[0], version: row[1], user: row[2], database: row[3], schema: row[4]}
	}
	return *s.conn.place, nil
}

// qualify completes a name to so many parts. It folds unquoted parts as Snowflake's SQL does.
func (s *session) qualify(ctx context.Context, name warehouses.Name, parts int) (folded, written path, err error) {
	if len(name) > parts {
		return nil, nil, fmt.Errorf("%w: a name has at most a database, a schema and a table", warehouses.ErrNoTable)
	}
	at, err := s.place(ctx)
	if err != nil {
		return nil, nil, err
	}
	written = path{at.database, at.schema}[:parts-len(name)]
	if slices.Contains(written, "") {
		return nil, nil, errors.New("the session has no database or schema: put /DATABASE/SCHEMA in the URL, and grant the role USAGE on both")
	}
	folded = slices.Clone(written)
	for _, part := range name {
		if written = append(written, part.Text); !part.Quoted {
			part.Text = strings.ToUpper(part.Text)
		}
		folded = append(folded, part.Text)
	}
	return folded, written, nil
}

func isMissing(err error) bool {
	number := errorNumber(err)
	return number == noSuchObject || number == noSuchScope
}

// Table takes a name to mean what it does in Snowflake's SQL. Failing that, case does not count.
func (s *session) Table(ctx context.Context, name warehouses.Name) (warehouses.Relation, error) {
	folded, written, err := s.qualify(ctx, name, 3)
	if err != nil {
		return warehouses.Relation{}, err
	}
	if relation, err := s.relation(ctx, folded); !isMissing(err) {
		return relation, err
	}
	for _, schema := range slices.CompactFunc([]path{folded[:2], {folded[0], written[1]}, written[:2]}, slices.Equal) {
		similar, err := s.objects(ctx, schema, written[2], "name")
		if err != nil && !isMissing(err) {
			return warehouses.Relation{}, err
		}
		found, err := warehouses.Resolve(written[2], slices.Concat(similar...))
		if err != nil {
			return warehouses.Relation{}, err
		}
		if found >= 0 {
			return s.relation(ctx, path{schema[0], schema[1], similar[found][0]})
		}
	}
	return warehouses.Relation{}, fmt.Errorf("%w, or the role may not read %s", warehouses.ErrNoTable, folded)
}

func (s *session) relation(ctx context.Context, table path) (relation warehouses.Relation, err error) {
	relation.From = table.String()
	relation.Identity = "snowflake " + s.conn.place.account + " " + relation.From
	relation.Versions = func(ctx context.Context, _ string) ([]warehouses.Version, error) { return s.versions(ctx, table) }
	relation.Size = func(ctx context.Context) (int64, error) { return s.size(ctx, table) }
	if relation.Columns, err = s.Describe(ctx, "SELECT * FROM "+relation.From); err != nil {
		return warehouses.Relation{}, err
	}
	key, err := s.keyColumns(ctx, "SHOW PRIMARY KEYS IN TABLE "+relation.From, "column_name")
	if err != nil && errorNumber(err)/1000 != noSuchObject/1000 { // errors of that range say that it is no table, but a view
		return warehouses.Relation{}, err
	}
	if err == nil {
		relation.Writable = relation.From
	}
	for _, part := range key {
		relation.PrimaryKey = append(relation.PrimaryKey, part[0])
	}
	return relation, nil
}

// objects lists the tables and views with names like this one, and perhaps more.
// Unlike the information schema, SHOW needs no running warehouse.
func (s *session) objects(ctx context.Context, schema path, like string, columns ...string) ([][]string, error) {
	pattern := dialect.Text(strings.ReplaceAll(like, `\`, "_"))
	return s.command(ctx, "SHOW OBJECTS LIKE "+pattern+" IN SCHEMA "+schema.String(), columns...)
}

func (s *session) size(ctx context.Context, table path) (int64, error) {
	similar, err := s.objects(ctx, table[:2], table[2], "name", "kind", "bytes")
	if err != nil {
		return 0, err
	}
	for _, object := range similar {
		if object[0] == table[2] && object[1] != "VIEW" && object[2] != "" {
			return strconv.ParseInt(object[2], 10, 64)
		}
	}
	return 0, fmt.Errorf("%s has no stored size; it may be a view", table)
}
