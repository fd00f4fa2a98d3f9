package scaffold

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// proposal is the content of one table's feature.
type proposal struct {
	Title  string
	Tables [2]string
	// Key is empty if none was found. Basis says where it comes from.
	Key, Basis string
}

var plainName = regexp.MustCompile(`^\w+$`)

func quoted(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return warehouses.QuoteWith("`")(name)
}

// propose never fails: a table that cannot be read gets a feature that says so when it runs.
func (s *suite) propose(ctx context.Context, names [2]string) proposal {
	p := proposal{Title: names[value.Source], Tables: [2]string{quoted(names[value.Source]), quoted(names[value.Target])}}
	var relations [2]warehouses.Relation
	for side, session := range s.sessions {
		var err error
		if relations[side], err = session.Table(ctx, warehouses.Name{{Text: names[side], Quoted: true}}); err != nil {
			s.say("the %s table %s cannot be read: %s", value.Side(side), names[side], s.homes[side].Settings.Scrub(err.Error()))
			return p
		}
	}
	shared := slices.DeleteFunc(warehouses.ColumnNames(relations[value.Source].Columns), func(name string) bool {
		at, _ := warehouses.Resolve(name, warehouses.ColumnNames(relations[value.Target].Columns))
		return at < 0 || strings.ContainsAny(name, "\r\n")
	})
	var key []string
	for side, relation := range relations {
		isShared := func(name string) bool {
			return slices.ContainsFunc(shared, func(other string) bool { return strings.EqualFold(name, other) })
		}
		if declared := relation.PrimaryKey; key == nil && len(declared) > 0 && !slices.ContainsFunc(declared, func(name string) bool { return !isShared(name) }) {
			key, p.Basis = declared, fmt.Sprintf("The key is the %s's primary key.", value.Side(side))
		}
	}
	if key == nil {
		key, p.Basis = s.guessKey(ctx, relations[value.Source], shared), fmt.Sprintf("The key is a guess: it is unique in the source's first %d rows.", sampleRows)
	}
	for i, name := range key {
		p.Key += strings.Repeat(", ", min(i, 1)) + quoted(name)
	}
	return p
}

const (
	sampleRows       = 10_000
	maxKeyCandidates = 4
)

var keyLike = regexp.MustCompile(`(?i)(id|key|code|number|no|uuid|sku)$`)

// guessKey finds one column named like a key, or else the first few, that is unique in a sample.
func (s *suite) guessKey(ctx context.Context, relation warehouses.Relation, shared []string) []string {
	candidates := slices.DeleteFunc(slices.Clone(shared), func(name string) bool { return !keyLike.MatchString(strings.TrimSpace(name)) })
	candidates = candidates[:min(len(candidates), maxKeyCandidates)]
	if len(candidates) == 0 {
		return nil
	}
	d := s.homes[value.Source].Dialect()
	var items []string
	for i, name := range candidates {
		column := relation.Columns[slices.Index(warehouses.ColumnNames(relation.Columns), name)]
		items = append(items, fmt.Sprintf("%s AS parity_%d", d.Fetch(warehouses.Expr{SQL: d.Name(name), Type: column.Type}), i))
	}
	rows, err := warehouses.ReadStrings(s.sessions[value.Source].Query(ctx,
		fmt.Sprintf("SELECT %s FROM %s parity_rows LIMIT %d", strings.Join(items, ", "), relation.From, sampleRows)))
	// Single columns are tried first, then ever longer runs of neighbours.
	for width := 1; err == nil && len(rows) > 0 && width <= len(candidates); width++ {
		for start := 0; start+width <= len(candidates); start++ {
			seen := map[string]bool{}
			for _, row := range rows {
				seen[fmt.Sprintf("%q", row[start:start+width])] = true
			}
			if len(seen) == len(rows) {
				return candidates[start : start+width]
			}
		}
	}
	return nil
}
