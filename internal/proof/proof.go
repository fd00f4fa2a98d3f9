// Package proof has a warehouse evaluate Parity's SQL on hard constants, and
// withholds from use whatever comes out wrong.
package proof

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

// Proof is what one warehouse has shown that it computes rightly.
type Proof struct {
	declared *warehouses.Dialect

	mutex   sync.Mutex
	proved  *warehouses.Dialect
	refuted map[claim]string // with the reason
}

// Ask evaluates expressions in the warehouse, in one query.
type Ask func(context.Context, []warehouses.Expr) ([]value.Value, error)

// claim is one thing that a dialect says its engine can do.
type claim struct {
	ability ability
	subject string // a class of types, a digest or a rule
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

// New makes a proof that has yet to run.
func New(dialect *warehouses.Dialect) *Proof { return &Proof{declared: dialect} }

// Declared gives the dialect as its engine declares it.
func (p *Proof) Declared() *warehouses.Dialect { return p.declared }

// Proved gives the dialect without what was refuted. The proof must have run.
func (p *Proof) Proved() *warehouses.Dialect { return p.proved }

// Garbles reports whether values of the type arrive wrong.
func (p *Proof) Garbles(t warehouses.Type) bool { return p.refutes(fetches, t) }

// class names the types that one set of probes covers.
func class(t warehouses.Type) string {
	if t.Kind == warehouses.Float && t.Bits == 32 {
		return "32-bit float"
	}
	return t.Kind.String()
}

func (p *Proof) refutes(ability ability, t warehouses.Type) bool {
	return len(p.refuted) > 0 && t.Contains(func(t warehouses.Type) bool { return p.refuted[claim{ability, class(t)}] != "" })
}

// Run runs the proof, unless it has run.
func (p *Proof) Run(ctx context.Context, ask Ask) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.proved != nil {
		return nil
	}
	p.refuted = map[claim]string{}
	if err := p.judge(ctx, ask, probes(p.declared)); err != nil {
		if err := p.judgeApart(ctx, ask); err != nil {
			return err
		}
	}
	p.proved = p.restricted()
	return nil
}

// Adopt takes over the finished proof of the same engine.
func (p *Proof) Adopt(finished *Proof) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.proved == nil {
		p.proved, p.refuted = finished.proved, finished.refuted
	}
}

// judge evaluates probes in one query, and records those that come out wrong.
func (p *Proof) judge(ctx context.Context, ask Ask, probes []probe) error {
	var exprs []expr
	for _, probe := range probes {
		exprs = append(exprs, probe.exprs...)
	}
	if exprs == nil {
		return nil
	}
	answers, err := ask(ctx, exprs)
	if err != nil {
		return err
	}
	for _, probe := range probes {
		if wrong := probe.judge(answers[:len(probe.exprs)]); wrong != "" {
			p.refuted[probe.claim] = wrong
		}
		answers = answers[len(probe.exprs):]
	}
	return nil
}

// judgeApart is for an engine that rejects the probes together. A constant that it rejects
// is a value that it cannot hold, so only the probes of the other constants count.
func (p *Proof) judgeApart(ctx context.Context, ask Ask) error {
	if _, err := ask(ctx, []expr{integer("1")}); err != nil {
		return err
	}
	all := probes(p.declared)
	rejected := map[string]bool{}
	sending := slices.DeleteFunc(slices.Clone(all), func(probe probe) bool { return probe.ability != fetches })
	if err := p.bisect(ctx, ask, sending, func(probe probe, _ error) { rejected[probe.exprs[0].SQL] = true }); err != nil {
		return err
	}
	held := *p.declared
	held.Constant = func(text string, t warehouses.Type) string {
		constant := p.declared.Constant(text, t)
		if constant == "" || rejected[p.declared.Fetch(expr{SQL: constant, Type: t})] {
			return ""
		}
		return constant
	}
	left := probes(&held)
	for _, sent := range sending {
		if !slices.ContainsFunc(left, func(probe probe) bool { return probe.claim == sent.claim }) {
			const reason = "rejected every constant of this kind"
			p.refuted[claim{prints, sent.subject}], p.refuted[claim{hashes, sent.subject}] = reason, reason
		}
	}
	return p.bisect(ctx, ask, left, func(probe probe, err error) { p.refuted[probe.claim] = fmt.Sprintf("rejected: %.200s", err) })
}

// bisect judges probes, halving them until it has found each that the engine rejects.
func (p *Proof) bisect(ctx context.Context, ask Ask, probes []probe, rejected func(probe, error)) error {
	err := p.judge(ctx, ask, probes)
	switch {
	case err == nil || ctx.Err() != nil || errors.Is(err, warehouses.ErrTransient):
		return err
	case len(probes) == 1:
		rejected(probes[0], err)
		return nil
	}
	half := len(probes) / 2
	if err := p.bisect(ctx, ask, probes[:half], rejected); err != nil {
		return err
	}
	return p.bisect(ctx, ask, probes[half:], rejected)
}

// restricted gives the dialect without the abilities that were refuted.
func (p *Proof) restricted() *warehouses.Dialect {
	d := *p.declared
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
		refuted := slices.ContainsFunc(values, func(e expr) bool { return p.refutes(hashes, e.Type) })
		if p.declared.NativeHash == nil || refuted || p.refuted[claim{hashes, "rows"}] != "" {
			return ""
		}
		return p.declared.NativeHash(values)
	}
	if p.refuted[claim{digests, "MD5"}] != "" {
		d.Digest = ""
	}
	if p.refuted[claim{digests, "SHA-256"}] != "" {
		d.DigestSHA256 = ""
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

// Abilities reports a proof that has run.
func (p *Proof) Abilities() (abilities []Ability) {
	for _, sample := range samples {
		listed := slices.ContainsFunc(abilities, func(a Ability) bool { return a.Subject == class(sample.Type) })
		if !listed && p.declared.TypeName(sample.Type) != "" {
			abilities = append(abilities, p.abilityFor(sample.Type))
		}
	}
	for _, t := range []warehouses.Type{{Kind: warehouses.JSON}, {Kind: warehouses.Array, Element: &warehouses.Int64Type}} {
		abilities = append(abilities, Ability{Subject: t.Kind.String(), Fingerprinted: p.fingerprints(t)})
	}
	templates := ruleTemplates(p.proved)
	for _, rule := range slices.Sorted(maps.Keys(templates)) {
		applied := *templates[rule] != "" && !p.proved.SelectOnly
		abilities = append(abilities, Ability{Subject: rule, Fingerprinted: applied, Wrong: p.refuted[claim{applies, rule}]})
	}
	if wrong := p.refuted[remainders]; wrong != "" { // which misplaces buckets or fails a query, and hides no row
		abilities = append(abilities, Ability{Subject: remainders.subject, Wrong: wrong})
	}
	return abilities
}

func (p *Proof) fingerprints(t warehouses.Type) bool {
	d := p.proved
	return !d.SelectOnly && !p.Garbles(t) && (d.Digest != "" || d.DigestSHA256 != "") && d.Print(expr{SQL: "x", Type: t}) != ""
}

func (p *Proof) abilityFor(t warehouses.Type) Ability {
	a := Ability{Subject: class(t), Garbled: p.Garbles(t), Fingerprinted: p.fingerprints(t)}
	gravestFirst := []claim{{fetches, a.Subject}, {prints, a.Subject}, {digests, "MD5"}, {compares, a.Subject}, {hashes, a.Subject}, {hashes, "rows"}}
	if p.proved.Digest == "" && p.proved.DigestSHA256 != "" { // an engine may lack MD5, and do as well without
		gravestFirst = slices.DeleteFunc(gravestFirst, func(c claim) bool { return c.ability == digests })
	}
	if at := slices.IndexFunc(gravestFirst, func(c claim) bool { return p.refuted[c] != "" }); at >= 0 {
		a.Wrong = p.refuted[gravestFirst[at]]
	}
	return a
}
