package query

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/warehouses"
)

// A result that is too large is divided by partsPerDivision, and so is each part that still is, into at most mostParts.
const partsPerDivision, mostParts = 4, 1024

// part is the rows whose spread leaves a remainder.
type part struct{ modulus, remainder int }

// parts reads a result in as many queries as the engine needs.
type parts struct {
	link    *Link
	whole   Select
	waiting []part
}

// query runs a SELECT, in parts if the engine finds the result too large.
func (l *Link) query(ctx context.Context, s Select) (array.RecordReader, error) {
	p := &parts{link: l, whole: s, waiting: []part{{modulus: 1}}}
	rows, err := p.next(ctx)
	if err != nil || len(p.waiting) == 0 {
		return rows, err
	}
	return warehouses.Stream(rows.Schema(), func() (arrow.RecordBatch, error) {
		for {
			batch, err := warehouses.NextBatch(rows)
			if err != io.EOF || len(p.waiting) == 0 { //nolint:errorlint // the end is never wrapped
				return batch, err
			}
			following, err := p.next(ctx) // a reader that has ended holds no statement
			if err != nil {
				return nil, err
			}
			rows.Release()
			rows = following
		}
	}, func() { rows.Release() }), nil
}

// next starts the first part that the engine will answer.
func (p *parts) next(ctx context.Context) (array.RecordReader, error) {
	for {
		first, s := p.waiting[0], p.whole
		p.waiting = p.waiting[1:]
		if first.modulus > 1 {
			s.Where = append(slices.Clone(s.Where), s.Dialect.Mod.Of(s.spread(), strconv.Itoa(first.modulus))+" = "+strconv.Itoa(first.remainder))
		}
		rows, err := p.link.Session.Query(ctx, s.SQL())
		if !errors.Is(err, warehouses.ErrResultTooLarge) || first.modulus >= mostParts || s.spread() == "" {
			return rows, err
		}
		for i := range partsPerDivision {
			p.waiting = slices.Insert(p.waiting, i, part{first.modulus * partsPerDivision, first.remainder + i*first.modulus})
		}
	}
}

// spread is a hash of each row's first integers and texts that is never NULL. It is
// empty unless every row of the result comes from one row of the relation.
func (s Select) spread() string {
	const mostItems = 8
	if s.depth > 0 || s.From == "" || s.GroupBy != nil || s.OrderBy != nil || s.Limit > 0 {
		return ""
	}
	var texts []string
	for _, item := range s.Items {
		if kind := item.Type.Kind; kind != warehouses.Integer && kind != warehouses.Text || len(texts) == mostItems {
			continue
		}
		if text := s.Dialect.Print(item); text != "" {
			texts = append(texts, "COALESCE("+text+", '')")
		}
	}
	if texts == nil {
		return ""
	}
	return cmp.Or(s.Dialect.Digest, s.Dialect.DigestSHA256).Of(s.Dialect.Concat(texts...))
}
