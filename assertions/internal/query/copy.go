package query

import (
	"context"
	"errors"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/warehouses"
)

// Copy is a query's result, stored.
type Copy struct {
	Link *Link
	From string
	// Columns select the query's items. One is text where the engine has no type for its values.
	Columns []Expr
}

// Select selects items from the copy.
func (c Copy) Select(items ...Expr) Select {
	return Select{Dialect: c.Link.Dialect(), Items: items, From: c.From}
}

func copiedName(item int) string { return "parity_copied_" + strconv.Itoa(item) }

// ForCopy prepares a user's value for [Link.CopyTo]. The embedded engine keeps its own values as they are.
func (l *Link) ForCopy(destination *Link, e Expr) Expr {
	if l.IsEmbedded() && destination.IsEmbedded() {
		return e
	}
	return Whole(l.Dialect(), e)
}

// CopyTo runs a query, and stores its result in the embedded engine or in a warehouse's scratch place.
func (l *Link) CopyTo(ctx context.Context, destination *Link, s Select) (stored Copy, err error) {
	stored.Link = destination
	if l.IsEmbedded() && destination.IsEmbedded() {
		s.Names = make([]string, len(s.Items))
		for i := range s.Names {
			s.Names[i] = copiedName(i)
		}
		stored.Columns = s.Outputs()
		stored.From, err = l.Keep(ctx, s.SQL())
		return stored, err
	}
	err = l.read(ctx, s, !destination.IsEmbedded(), func(rows array.RecordReader) (err error) {
		converter := newConverter(rows.Schema(), s.Items)
		portable := converter.convert(rows)
		defer portable.Release()
		if !destination.IsEmbedded() {
			stored.From, stored.Columns, err = destination.stage(ctx, portable)
			return err
		}
		stored.From, err = destination.Workspace().Load(ctx, portable)
		stored.Columns = converter.columns(destination.Dialect())
		return err
	})
	return stored, err
}

func (l *Link) stage(ctx context.Context, rows array.RecordReader) (from string, columns []Expr, err error) {
	stager, ok := l.Session.(warehouses.Stager)
	if !ok {
		return "", nil, errors.New("that engine has no place that Parity can write to")
	}
	staged, err := stager.Stage(ctx, rows)
	if err != nil {
		return "", nil, err
	}
	if len(staged.Columns) != rows.Schema().NumFields() {
		return "", nil, errors.New("the copy lacks columns")
	}
	for _, column := range staged.Columns {
		columns = append(columns, Expr{SQL: l.Dialect().Name(column.Name), Type: column.Type})
	}
	return staged.From, columns, nil
}
