package assertions

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// figure is a statistic's value on one side.
type figure struct {
	value.Value
	// slack bounds the error that the order of adding floats can cause.
	slack float64
}

// roundoff is the relative error of one operation on a 64-bit float.
const roundoff = 0x1p-53

// recipe computes a figure from aggregates that an engine evaluates in one pass.
type recipe struct {
	aggregates []expr
	// finish returns false where the engine's arithmetic cannot be relied on.
	finish func([]value.Value) (figure, bool)
}

// recipe returns nil where the engine cannot compute the statistic as it is defined.
func (v *view) recipe(c *column, s Statistic) *recipe {
	o := v.operands[c]
	var r *recipe
	switch {
	case v.snapshot != nil || s.isPercentile() || s.isMoment() && c.addedInGo:
	case (s == Count || s == NullCount) && !o.needsReading(c) && !c.form.Rules.EmptyIsNull:
		r = single(map[Statistic]expr{Count: countWhere("NOT " + v.isNull(o.expr)), NullCount: countWhere(v.isNull(o.expr))}[s])
	case s.isLength():
		r = v.lengthRecipe(c, s)
	case !v.isPlain(c) || o.Type.Kind == warehouses.Boolean && s != DistinctCount:
	case s == DistinctCount:
		r = single(count("COUNT(DISTINCT " + v.sql.Exact(o.expr) + ")"))
	case o.Type.Kind == warehouses.Float:
		r = v.floatRecipe(c, s)
	case s == Minimum || s == Maximum:
		r = v.extremeRecipe(c, s, v.sql.Exact(o.expr))
	case s == Deviation:
		r = v.deviationRecipe(v.sql.Cast(o.SQL, warehouses.Float64Type))
	default:
		r = &recipe{[]expr{count("COUNT(" + o.SQL + ")"), {SQL: v.sql.Sum(o.expr), Type: warehouses.Type{Kind: warehouses.Decimal}}}, func(a []value.Value) (figure, bool) {
			_, finite := a[1].Magnitude()
			return sumOrAverage(s, a[1], 0, a[0].Int()), finite || a[0].Int() == 0
		}}
	}
	if r == nil || slices.Contains(sqlOf(r.aggregates), "") {
		return nil
	}
	return r
}

func single(aggregate expr) *recipe {
	return &recipe{[]expr{aggregate}, func(a []value.Value) (figure, bool) { return figure{Value: a[0]}, true }}
}

var extremes = map[Statistic]warehouses.Template{Minimum: "MIN($1)", Maximum: "MAX($1)", MinimumLength: "MIN($1)", MaximumLength: "MAX($1)"}

func (v *view) extremeRecipe(c *column, s Statistic, sql string) *recipe {
	o := v.operands[c]
	return &recipe{[]expr{v.fetched(expr{SQL: extremes[s].Of(sql), Type: o.Type})}, func(a []value.Value) (figure, bool) {
		return figure{Value: o.normalise(c, v.side, a[0])}, true
	}}
}

func (v *view) lengthRecipe(c *column, s Statistic) *recipe {
	o := v.operands[c]
	var length string
	switch {
	case o.Type.Kind == warehouses.Text && v.isPlain(c):
		length = v.sql.Length.Of(v.sql.Print(o.expr))
	case o.Type.Kind == warehouses.Array && !o.needsReading(c) && !c.form.Rules.EmptyIsNull:
		length = v.sql.Cardinality.Of(o.SQL)
	}
	if length = v.sql.Cast(length, warehouses.Int64Type); s == TotalLength && length != "" {
		return single(expr{SQL: v.sql.Sum(count(length)), Type: warehouses.SumType})
	}
	return single(count(extremes[s].Of(length)))
}

// floatRecipe leaves NaN and the infinities to the one definition, since engines order and add them differently.
func (v *view) floatRecipe(c *column, s Statistic) *recipe {
	o := v.operands[c]
	isFinite := v.sql.Finite.Of(o.SQL)
	finite := warehouses.Template("CASE WHEN $1 THEN $2 END").Of(isFinite, o.SQL)
	wide := v.sql.Cast(finite, warehouses.Float64Type)
	var r *recipe
	switch s {
	case Minimum, Maximum:
		r = v.extremeRecipe(c, s, finite)
	case Deviation:
		r = v.deviationRecipe(wide)
	default:
		r = &recipe{[]expr{count("COUNT(" + o.SQL + ")"), v.float("SUM($1)", wide), v.float("SUM(ABS($1))", wide)}, func(a []value.Value) (figure, bool) {
			_, finite := a[2].Magnitude()
			slack := float64(a[0].Int()) * roundoff * a[2].Float()
			return sumOrAverage(s, a[1], slack, a[0].Int()), finite || a[0].Int() == 0
		}}
	}
	others := count(warehouses.Template("COUNT($1) - COUNT($2)").Of(o.SQL, finite))
	return &recipe{append([]expr{others}, r.aggregates...), func(a []value.Value) (figure, bool) {
		f, ok := r.finish(a[1:])
		return f, ok && a[0].Int() == 0
	}}
}

// summed gives the column to add up. A 32-bit float has two values, and a side of
// another type may hold either. With no tolerance, only normalised values then add up alike.
func (c *Comparison) summed(of *column, within Tolerance) *column {
	if !within.Amount.IsZero() || !isFloat32(of.form.Type) || !slices.ContainsFunc(of.fields[:], func(f *field) bool { return !isFloat32(f.kind()) }) {
		return of
	}
	normalised := *of
	normalised.addedInGo = true
	for _, v := range c.views {
		v.operands[&normalised] = v.operands[of]
	}
	return &normalised
}

func isFloat32(t warehouses.Type) bool { return t.Kind == warehouses.Float && t.Bits == 32 }

func (v *view) float(aggregate warehouses.Template, sql string) expr {
	if sql == "" {
		return expr{}
	}
	return v.fetched(expr{SQL: aggregate.Of(sql), Type: warehouses.Float64Type})
}

// deviationRecipe trusts the engine's floats unless the values are so close together that their digits cancel.
func (v *view) deviationRecipe(sql string) *recipe {
	aggregates := []expr{v.float("STDDEV_SAMP($1)", sql), count(warehouses.Template("COUNT($1)").Of(sql)), v.float("MIN($1)", sql), v.float("MAX($1)", sql)}
	return &recipe{aggregates, func(a []value.Value) (figure, bool) {
		deviation, n, largest := a[0].Float(), float64(a[1].Int()), max(math.Abs(a[2].Float()), math.Abs(a[3].Float()))
		if n < 2 {
			return figure{}, true
		}
		if value.Compare(a[2], a[3]) == 0 && largest < 1e6 {
			return figure{Value: value.OfInt(0)}, true
		}
		slack := 4 * roundoff * (n*deviation + math.Sqrt(n)*largest)
		return figure{a[0], slack}, slack < 1e-6*deviation
	}}
}

func sumOrAverage(s Statistic, sum value.Value, slack float64, n int64) figure {
	exact, finite := sum.Magnitude()
	switch {
	case n == 0:
		return figure{}
	case s == Sum || !finite:
		return figure{sum, slack}
	}
	// Two averages of 64-bit counts that differ do so within 40 more digits.
	places := max(0, -exact.Exponent()) + 45
	return figure{value.OfDecimal(exact.DivRound(decimal.NewFromInt(n), places)), slack/float64(n) + math.Pow10(-int(places)+1)}
}

// wantFigures asks the shared scan for the statistics' aggregates.
func (v *view) wantFigures(c *column, statistics ...Statistic) {
	v.want(rowCount)
	for _, s := range statistics {
		if r := v.recipe(c, s); r != nil {
			v.want(r.aggregates...)
		}
	}
}

// figures computes statistics of a whole column: by recipe where that works, else from its values.
func (c *Comparison) figures(ctx context.Context, v *view, column *column, statistics []Statistic) (map[Statistic]figure, error) {
	if v.snapshot != nil {
		return snapshotFigures(v, column, statistics)
	}
	v.wantFigures(column, statistics...)
	figures := map[Statistic]figure{}
	var rest []Statistic
	for _, s := range statistics {
		ok := false
		if r := v.recipe(column, s); r != nil {
			aggregates, err := v.total(ctx, r.aggregates...)
			if err == nil {
				figures[s], ok = r.finish(aggregates)
			} else if !overflow.MatchString(err.Error()) {
				return nil, err
			}
		}
		if !ok {
			rest = append(rest, s)
		}
	}
	if rest == nil {
		return figures, nil
	}
	stream, err := c.summaries(ctx, v, nil, column, rest)
	if err != nil {
		return nil, err
	}
	summary := newSummary(column, v.side, rest)
	for g, err := range stream {
		if err != nil {
			return nil, err
		}
		summary = g.summary
	}
	for _, s := range rest {
		figures[s] = summary.figure(s)
	}
	return figures, nil
}

var errUnreliable = errors.New("the engine's arithmetic cannot be relied on")

// overflow recognises an engine's complaint that a sum outgrew its type.
var overflow = regexp.MustCompile(`(?i)overflow|out of (representable )?range`)

// figuresBy streams a statistic for each group, in the groups' order.
func (c *Comparison) figuresBy(ctx context.Context, v *view, by []*column, of *column, s Statistic) (groups, error) {
	if v.snapshot != nil {
		return nil, errors.New("a snapshot holds no figures by group")
	}
	if v.recipe(of, s) != nil && v.arePlain(by) {
		var r *recipe
		from, exprs := v.grouping(by, func(inner *view) []expr {
			r = inner.recipe(of, s)
			return r.aggregates
		}, of)
		stream, err := c.sorted(ctx, v, by, from, exprs, nil)
		finished := mapped(stream, func(g *group) (err error) {
			var ok bool
			if g.figure, ok = r.finish(g.aggregates); !ok {
				err = errUnreliable
			}
			return err
		})
		if err == nil {
			for _, err = range finished {
				if err != nil {
					break
				}
			}
		}
		if !errors.Is(err, errUnreliable) && (err == nil || !overflow.MatchString(err.Error())) {
			return finished, err
		}
	}
	stream, err := c.summaries(ctx, v, by, of, []Statistic{s})
	return mapped(stream, func(g *group) error {
		g.figure = g.summary.figure(s)
		return nil
	}), err
}

func mapped(stream groups, complete func(*group) error) groups {
	return func(yield func(group, error) bool) {
		for g, err := range stream {
			if err == nil {
				err = complete(&g)
			}
			if !yield(g, err) {
				return
			}
		}
	}
}

// matches is the verdict on two figures. A tolerance counts only for the figures that its unit suits.
func (t Tolerance) matches(s Statistic, figures [2]figure) bool {
	source, target := figures[value.Source], figures[value.Target]
	gap, measured := change{source.Value, target.Value}.gap()
	if !measured {
		return value.Compare(source.Value, target.Value) == 0
	}
	bound := decimal.NewFromFloat(min(source.slack+target.slack, math.MaxFloat64))
	if magnitude, _ := source.Magnitude(); t.suits(s, source.Class) {
		bound = bound.Add(t.Bound(magnitude))
	}
	return gap.Abs().LessThanOrEqual(bound)
}

func (t Tolerance) suits(s Statistic, class value.Class) bool {
	if t.Unit == Rows {
		return s.isCount()
	}
	return (t.Unit == Seconds) == (class != value.Number)
}

// legible cuts the endless digits of a quotient or a root.
func legible(d decimal.Decimal) decimal.Decimal {
	const digits = 12
	if d.IsZero() || d.Exponent() > -40 {
		return d
	}
	return d.Round(max(digits, digits-int32(d.NumDigits())-d.Exponent()))
}

func figureDiscrepancy(subject string, c *column, s Statistic, figures [2]figure) Discrepancy {
	shown := change{figures[value.Source].Value, figures[value.Target].Value}
	if c.isMasked() && !s.isCount() {
		return Discrepancy{Subject: subject, Source: maskedText, Target: maskedText}
	}
	d := Discrepancy{Subject: subject, Note: gapNote(shown)}
	for side, v := range shown {
		if magnitude, ok := v.Magnitude(); ok {
			shown[side] = v.WithMagnitude(legible(magnitude))
		} else if v.Class == value.Unreadable {
			d.Note = fmt.Sprintf("the %s holds a value that cannot be read as %s", value.Side(side), c.form.Type.Shape())
		}
	}
	d.Source, d.Target = value.ShowPair(shown[value.Source], shown[value.Target], cellWidth)
	return d
}
