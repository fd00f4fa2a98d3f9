package assertions

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Proof is what one warehouse has shown, on constants, that it computes rightly.
type Proof struct {
	dialect *warehouses.Dialect

	once    sync.Mutex
	proved  *warehouses.Dialect
	refuted map[claim]string // with the reason
}

// claim is one thing that a dialect says its engine can do.
type claim struct {
	ability ability
	subject string // a class of types, or a rule
}

type ability int

const (
	fetches ability = iota
	prints
	digests
	hashes
	compares
	applies
)

// NewProof makes a proof that runs when it is first needed.
func NewProof(dialect *warehouses.Dialect) *Proof { return &Proof{dialect: dialect} }

// class names the types that one set of probes covers.
func class(t warehouses.Type) string {
	if t.Kind == warehouses.Float && t.Bits == 32 {
		return "32-bit float"
	}
	return t.Kind.String()
}

func (p *Proof) refutes(ability ability, t warehouses.Type) bool {
	return t.Contains(func(t warehouses.Type) bool { return p.refuted[claim{ability, class(t)}] != "" })
}

// garbles reports whether values of the type arrive wrong.
func (p *Proof) garbles(t warehouses.Type) bool { return p.refutes(fetches, t) }

func (p *Proof) prove(ctx context.Context, link *Link) error {
	p.once.Lock()
	defer p.once.Unlock()
	if p.proved != nil {
		return nil
	}
	p.refuted = map[claim]string{}
	// The probes are no part of a scenario's SQL, and run in a dry run too.
	prober := &Link{Session: link.Session, Timeout: link.Timeout}
	defer func() {
		link.Queries, link.RowsFetched = link.Queries+prober.Queries, link.RowsFetched+prober.RowsFetched
	}()
	if err := p.evaluate(ctx, prober, probes(p.dialect), true); err != nil {
		return err
	}
	p.proved = p.restricted()
	return nil
}

// adopt takes over the finished proof of the same engine.
func (p *Proof) adopt(finished *Proof) {
	p.once.Lock()
	defer p.once.Unlock()
	if p.proved == nil {
		p.proved, p.refuted = finished.proved, finished.refuted
	}
}

// evaluate runs probes in one query. If the engine rejects it, halving finds the probes that it rejects.
func (p *Proof) evaluate(ctx context.Context, link *Link, probes []probe, first bool) error {
	var items []string
	var types []warehouses.Type
	for _, probe := range probes {
		for _, e := range probe.exprs {
			items, types = append(items, e.SQL), append(types, e.Type)
		}
	}
	row, err := link.one(ctx, selectList(items), types)
	if err != nil && first {
		if _, err := link.one(ctx, selectList([]string{"1"}), []warehouses.Type{warehouses.Int64Type}); err != nil {
			return err
		}
	}
	switch {
	case err == nil:
		for _, probe := range probes {
			if wrong := probe.judge(row[:len(probe.exprs)]); wrong != "" {
				p.refuted[probe.claim] = wrong
			}
			row = row[len(probe.exprs):]
		}
		return nil
	case ctx.Err() != nil || errors.Is(err, warehouses.ErrTransient):
		return err
	case len(probes) > 1:
		half := len(probes) / 2
		return errors.Join(p.evaluate(ctx, link, probes[:half], false), p.evaluate(ctx, link, probes[half:], false))
	case probes[0].ability != fetches: // a constant that the engine rejects is not a value that arrived wrong
		p.refuted[probes[0].claim] = fmt.Sprintf("rejected: %.200s", err)
	}
	return nil
}

// restricted gives the dialect without the abilities that were refuted.
func (p *Proof) restricted() *warehouses.Dialect {
	d := *p.dialect
	unless := func(ability ability, function func(expr) string) func(expr) string {
		return func(e expr) string {
			if e.SQL == "" || p.refutes(ability, e.Type) {
				return ""
			}
			return function(e)
		}
	}
	d.Print, d.Exact = unless(prints, d.Print), unless(compares, d.Exact)
	d.NativeHash = func(values []expr) string {
		if p.dialect.NativeHash == nil || slices.ContainsFunc(values, func(e expr) bool { return p.refutes(hashes, e.Type) }) ||
			p.refuted[claim{hashes, "rows"}] != "" {
			return ""
		}
		return p.dialect.NativeHash(values)
	}
	if p.refuted[claim{digests, "rows"}] != "" {
		d.Digest = ""
	}
	for rule, template := range ruleTemplates(&d) {
		if p.refuted[claim{applies, rule}] != "" {
			*template = ""
		}
	}
	return &d
}

func ruleTemplates(d *warehouses.Dialect) map[string]*warehouses.Template {
	return map[string]*warehouses.Template{"text length": &d.Length, "ignoring case": &d.Lower, "ignoring surrounding spaces": &d.Trim,
		"rounding": &d.Round, "cutting times": &d.Truncate, "time zones": &d.InZone}
}

// Ability says whether a kind or a rule is handled in the warehouse.
type Ability struct {
	Subject string
	// Fingerprinted is false where values are fetched instead.
	Fingerprinted bool
	// Wrong says what the engine got wrong; it is empty where it only lacks a function.
	Wrong string
	// Garbled says that values arrive wrong, so that they cannot be compared at all.
	Garbled bool
}

// Abilities runs the proof over a link, and reports it.
func Abilities(ctx context.Context, link *Link) ([]Ability, error) {
	p := link.Proof
	if err := p.prove(ctx, link); err != nil {
		return nil, err
	}
	var abilities []Ability
	for _, sample := range samples {
		if slices.ContainsFunc(abilities, func(a Ability) bool { return a.Subject == class(sample.Type) }) || p.dialect.TypeName(sample.Type) == "" {
			continue
		}
		ability := Ability{Subject: class(sample.Type), Garbled: p.garbles(sample.Type)}
		ability.Fingerprinted = !ability.Garbled && p.proved.Digest != "" && p.proved.Print(expr{SQL: "x", Type: sample.Type}) != ""
		for _, refutable := range []claim{{hashes, "rows"}, {hashes, ability.Subject}, {compares, ability.Subject},
			{digests, "rows"}, {prints, ability.Subject}, {fetches, ability.Subject}} {
			if reason := p.refuted[refutable]; reason != "" {
				ability.Wrong = reason
			}
		}
		abilities = append(abilities, ability)
	}
	for _, t := range []warehouses.Type{{Kind: warehouses.JSON}, {Kind: warehouses.Array, Element: &warehouses.Int64Type}} {
		abilities = append(abilities, Ability{Subject: t.Kind.String(), Fingerprinted: p.proved.Digest != "" && p.proved.Print(expr{SQL: "x", Type: t}) != ""})
	}
	templates := ruleTemplates(p.proved)
	for _, rule := range slices.Sorted(maps.Keys(templates)) {
		abilities = append(abilities, Ability{Subject: rule, Fingerprinted: *templates[rule] != "", Wrong: p.refuted[claim{applies, rule}]})
	}
	return abilities, nil
}

// differs describes a wrong answer, or gives "" for a right one.
func differs(what string, got, want value.Value) string {
	if value.Compare(got, want) == 0 {
		return ""
	}
	shownGot, shownWant := value.ShowPair(got, want, cellWidth)
	return fmt.Sprintf("%s as %s, not %s", what, shownGot, shownWant)
}
