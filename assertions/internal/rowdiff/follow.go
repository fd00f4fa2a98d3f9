package rowdiff

import (
	"context"
	"slices"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Follower finds the keys of differing rows in their tables again. It goes by
// each key's hash, which the sides share whatever their types and rules.
type Follower struct {
	diff *Diff
	hash *bind.Column
}

// Follow makes the rows that differ carry their key's hash. Call it before the comparison
// runs. It gives nil if there is no key, or if equal keys may have unequal hashes.
func (d *Diff) Follow() *Follower {
	if d.Key == nil {
		return nil
	}
	h := NewHashing(d.Key, nil, d.Tables)
	if !h.KeysAgree || h.Unhashable != nil {
		return nil
	}
	hash := bind.Derive("the key's hash", [2]query.Expr{query.Integer(h.Row[value.Source]), query.Integer(h.Row[value.Target])})
	d.Carried = append(d.Carried, hash)
	return &Follower{diff: d, hash: hash}
}

// Keys is the keys of some pairs, one for each.
type Keys struct {
	follower *Follower
	hashes   []int64
	// leading is the values of the key's first column.
	leading []value.Value
}

// Keys lists the keys of the pairs that meet a condition. The caller keeps them within [query.MaxListed].
func (f *Follower) Keys(ctx context.Context, pairs *Pairs, condition string) (Keys, error) {
	keys, first := Keys{follower: f}, f.diff.Key[0]
	for side, table := range pairs.Tables {
		own := IsPresent(value.Source)
		if table.Side == value.Target {
			own = "NOT " + own
		}
		rows := table.Where(own).Where(condition).Select(table.Fetch([]*bind.Column{f.hash, first})...)
		err := table.Link.Each(ctx, rows, func(row []value.Value) {
			keys.hashes, keys.leading = append(keys.hashes, row[0].Int()), append(keys.leading, first.Normalise(value.Side(side), row[1]))
		})
		if err != nil {
			return Keys{}, err
		}
	}
	return keys, nil
}

// Len counts the pairs.
func (k Keys) Len() int64 { return int64(len(k.hashes)) }

// Without counts the pairs whose key is none of some others.
func (k Keys) Without(others Keys) (n int64) {
	sorted := slices.Sorted(slices.Values(others.hashes))
	for _, hash := range k.hashes {
		if _, found := slices.BinarySearch(sorted, hash); !found {
			n++
		}
	}
	return n
}

// In gives a table's rows that have these keys.
func (k Keys) In(table *bind.Table) *bind.Table {
	hashes := slices.Compact(slices.Sorted(slices.Values(k.hashes)))
	return table.Where(k.byLeadingColumn(table)).Where(query.Among(table.Dialect, table.Operand(k.follower.hash).SQL, hashes))
}

// byLeadingColumn gives a condition that all the keys meet and that an index or a partition can serve, if it knows one.
func (k Keys) byLeadingColumn(table *bind.Table) string {
	first := k.follower.diff.Key[0]
	o := table.Operand(first)
	isText := o.Type.Kind == warehouses.Text && o.Type.Only == "" && !o.Type.Padded
	if !isText && !query.IsInt64(o.Type) || !table.IsPlain(first) || first.IsMasked() {
		return ""
	}
	constants := make([]string, len(k.leading))
	for i, v := range k.leading {
		switch _, decimals := v.Width(); {
		case v.Class == value.Text && isText && table.Dialect.Constant(v.String(), warehouses.TextType) != "":
			constants[i] = table.Dialect.Text(v.String())
		case v.Class == value.Number && !isText && decimals == 0 && v.Fits(warehouses.Int64Type):
			constants[i] = table.Constant(v, o.Type)
		}
		if constants[i] == "" {
			return ""
		}
	}
	// An engine bounds the length of a statement.
	const longest = 200_000
	if condition := query.OneOf(o.SQL, slices.Compact(slices.Sorted(slices.Values(constants)))); len(condition) <= longest {
		return condition
	}
	return ""
}

// Obstacle says why the rows that differ cannot be taken one by one, if they cannot. They are that many.
func (r Result) Obstacle(keyed bool, rows int64) *findings.Obstacle {
	switch {
	case !keyed:
		return &findings.Obstacle{Kind: findings.NoKey}
	case r.Sample != nil:
		return &findings.Obstacle{Kind: findings.Estimated}
	case rows > query.MaxListed:
		return &findings.Obstacle{Kind: findings.TooManyRows, Limit: query.MaxListed}
	}
	return nil
}

// MayHideRepeats reports whether a row that matches may share its key with one that differs, unnoticed.
func (d *Diff) MayHideRepeats() bool {
	return slices.ContainsFunc(d.Log.Steps, func(step Step) bool { return step.Stage == SplitByRow || step.Stage == FingerprintPartitions })
}
