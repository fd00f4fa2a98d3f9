package glue

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"

	"github.com/parity/parity/warehouses"
)

var hiveTypes = map[string]warehouses.Type{
	"int":       {Kind: warehouses.Integer, Bits: 32},
	"integer":   {Kind: warehouses.Integer, Bits: 32},
	"float":     {Kind: warehouses.Float, Bits: 32},
	"decimal":   {Kind: warehouses.Decimal, Precision: 10},
	"timestamp": {Kind: warehouses.Timestamp, Scale: 9},
}

// declaredType gives the kind Other to a type that cannot be read, such as a union.
func declaredType(column types.Column) warehouses.Type {
	t, _ := warehouses.ParseType(aws.ToString(column.Type), hiveTypes)
	return t
}

// declare gives the files' columns the names, the order and the types that the catalog has.
func (t table) declare(d *warehouses.Dialect, files warehouses.Relation) (warehouses.Relation, error) {
	declared := t.entry.StorageDescriptor.Columns
	if len(declared) == 0 {
		return warehouses.Relation{}, fmt.Errorf("the catalog has no columns for it; read %s as a file", aws.ToString(t.entry.StorageDescriptor.Location))
	}
	stored := slices.DeleteFunc(slices.Clone(files.Columns), func(c warehouses.Column) bool { return strings.HasPrefix(c.Name, "parity_key") })
	places, notes, err := t.match(warehouses.ColumnNames(stored))
	if err != nil {
		return warehouses.Relation{}, err
	}
	relation := warehouses.Relation{Notes: append(files.Notes, notes...), Composite: files.Composite}
	var selected []string
	for i, entry := range slices.Concat(declared, t.entry.PartitionKeys) {
		cells := warehouses.Expr{SQL: "CAST(NULL AS VARCHAR)", Type: warehouses.TextType}
		wanted := declaredType(entry)
		switch {
		case i >= len(declared) && len(files.Columns) > 0:
			cells.SQL = d.Name(keyColumn(i - len(declared)))
		case i < len(declared) && places[i] >= 0:
			cells = warehouses.Expr{SQL: d.Name(stored[places[i]].Name), Type: stored[places[i]].Type}
			cells.SQL, wanted = t.layout.readCells(d, cells.SQL, wanted)
		}
		column, sql := asDeclared(d, aws.ToString(entry.Name), cells, wanted)
		if column.Written != nil {
			column.Written.Partition = i >= len(declared)
		}
		relation.Columns, selected = append(relation.Columns, column), append(selected, sql+" AS "+d.Name(column.Name))
	}
	relation.From = "(SELECT " + strings.Join(selected, ", ") + " FROM " + files.From + ")"
	return relation, nil
}

// match finds each declared column among those of the files; -1 if it is in none.
func (t table) match(stored []string) (places []int, notes []string, err error) {
	declared, said := namesOf(t.entry.StorageDescriptor.Columns), properties(t.entry, t.entry.StorageDescriptor)
	var absent, undeclared []string
	for _, name := range declared {
		if t.layout.format == jsonText {
			name = cmp.Or(said["mapping."+name], name)
		}
		at, err := warehouses.Resolve(name, stored)
		if err != nil {
			return nil, nil, err
		}
		if places = append(places, at); at < 0 {
			absent = append(absent, name)
		}
	}
	for at, name := range stored {
		if key, _ := warehouses.Resolve(name, namesOf(t.entry.PartitionKeys)); key >= 0 || slices.Contains(places, at) {
			continue
		}
		// The reader numbers a member that differs from another only by case; Hive would merge the two.
		if twin, _ := warehouses.Resolve(strings.TrimSuffix(name, "_2"), declared); twin >= 0 && t.layout.format == jsonText {
			return nil, nil, fmt.Errorf("its records seem to spell the member %q in two ways; read it through trino:// or spark://", declared[twin])
		}
		undeclared = append(undeclared, name)
	}
	if t.layout.format == csv && absent != nil && undeclared != nil {
		if len(stored) != len(declared) {
			return nil, nil, fmt.Errorf("the headers of its files name %d columns, which are not the catalog's %d", len(stored), len(declared))
		}
		for i := range places {
			places[i] = i
		}
		return places, nil, nil
	}
	if absent != nil && len(stored) > 0 {
		notes = append(notes, fmt.Sprintf("no file of %s has %s, which is NULL throughout", t, strings.Join(absent, ", ")))
	}
	if undeclared != nil {
		notes = append(notes, fmt.Sprintf("the files of %s also have %s, which the catalog does not", t, strings.Join(undeclared, ", ")))
	}
	return places, notes, nil
}

// readCells applies what a delimited format says about NULL. Such a format has
// its own spelling for nested values and bytes, so those stay text.
func (l layout) readCells(d *warehouses.Dialect, sql string, declared warehouses.Type) (string, warehouses.Type) {
	if l.format != csv && l.format != hiveText {
		return sql, declared
	}
	if l.format == csv && l.nullMarker != "" {
		sql = "NULLIF(" + sql + ", " + d.Text(l.nullMarker) + ")"
	}
	switch kind := declared.Kind; {
	case kind.IsNested(), kind == warehouses.Binary:
		return sql, warehouses.TextType
	case kind != warehouses.Text:
		return "NULLIF(" + sql + ", '')", declared
	}
	return sql, declared
}

// asDeclared never casts where a value could change. Values of another kind
// than the declared one become text, and one that is not of that kind is then
// reported, where Hive would make it NULL.
func asDeclared(d *warehouses.Dialect, name string, cells warehouses.Expr, declared warehouses.Type) (warehouses.Column, string) {
	stored, sql := cells.Type, cells.SQL
	switch {
	case stored.Kind == warehouses.Text:
	case widens(stored, declared):
		return warehouses.Column{Name: name, Type: declared}, d.Cast(sql, declared)
	case stored.Kind == warehouses.Binary && declared.Kind == warehouses.Text:
		sql = "decode(" + sql + ")" // old writers do not mark their strings
	case stored.Kind == declared.Kind, stored.Kind.IsNested(), stored.Kind == warehouses.Binary, declared.Kind == warehouses.Other,
		stored.Kind == warehouses.TimestampTZ && declared.Kind == warehouses.Timestamp:
		return warehouses.Column{Name: name, Type: stored}, sql
	default:
		sql = d.Cast(sql, warehouses.TextType)
	}
	if declared.Padded {
		sql = "rtrim(" + sql + ", ' ')"
	}
	written := &warehouses.Written{Column: name}
	if declared.Kind != warehouses.Other {
		written.Type, written.Declared = declared, true
	}
	return warehouses.Column{Name: name, Type: warehouses.TextType, Written: written}, sql
}

// widens reports whether the declared type is an exact one that holds every stored value.
func widens(stored, declared warehouses.Type) bool {
	if stored.Kind == warehouses.Integer && declared.Kind == warehouses.Integer {
		return stored.Bits > 0 && stored.Bits <= declared.Bits && declared.Bits >= 32
	}
	digits, bounded := stored.Digits()
	room, _ := declared.Digits()
	return stored.Kind.IsExact() && declared.Kind == warehouses.Decimal && declared.Precision <= 38 &&
		bounded && digits <= room && stored.Scale <= declared.Scale
}
