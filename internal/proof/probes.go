package proof

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

type expr = warehouses.Expr

// probe tests a claim on constants.
type probe struct {
	claim
	exprs []expr
	// judge says what is wrong with the answers, if anything.
	judge func([]value.Value) string
}

var (
	timestampType = warehouses.Type{Kind: warehouses.Timestamp, Scale: 6}
	centsType     = warehouses.Type{Kind: warehouses.Decimal, Precision: 12, Scale: 3}
)

const hardText = "o'k\\ \"${x}\"\n\té😀 "

// samples are the values that engines are known to print or hash wrongly.
var samples = []struct {
	warehouses.Type
	texts []string
}{
	{warehouses.BooleanType, []string{"true", "false"}},
	{warehouses.Int64Type, []string{"0", "-1", "4294967297", "9007199254740993", "-9223372036854775808"}},
	{centsType, []string{"0", "100", "0.05", "-0.05"}},
	{warehouses.Type{Kind: warehouses.Decimal, Precision: 38}, []string{"0", "-1", "99999999999999999999999999999999999990"}},
	{warehouses.Type{Kind: warehouses.Decimal, Precision: 38, Scale: 10}, []string{"0.0000000001", "1234567890123456789012345678.0000000001"}},
	{warehouses.Float64Type, []string{"0", "0.3", "0.30000000000000004", "-1.5", "5e-324", "1.7976931348623157e308", "NaN", "Infinity", "-Infinity"}},
	{warehouses.Type{Kind: warehouses.Float, Bits: 32}, []string{"0", "0.1", "16777215"}},
	{warehouses.TextType, []string{"", "a", "a ", "A", hardText}},
	{warehouses.Type{Kind: warehouses.Binary}, []string{`\x`, `\x00`, `\x00ff`}},
	{warehouses.Type{Kind: warehouses.Date}, []string{"0001-01-01", "1582-10-04", "9999-12-31"}},
	{warehouses.Type{Kind: warehouses.Time, Scale: 6}, []string{"00:00:00", "23:59:59.999999"}},
	{timestampType, []string{"0001-01-01 00:00:00", "1969-12-31 23:59:59.999999", "2024-03-10 02:30:00.5", "9999-12-31 23:59:59.999999"}},
	{warehouses.Type{Kind: warehouses.Timestamp, Scale: 9}, []string{"2024-03-01 10:00:00.000000001", "2024-03-01 10:00:00"}},
	{warehouses.Type{Kind: warehouses.TimestampTZ, Scale: 6}, []string{"1969-12-31 23:59:59.999999", "2024-11-03 08:30:00", "9999-12-31 23:59:59.999999"}},
}

// probes lists what a dialect can be asked; a claim that it does not make needs no proof.
func probes(d *warehouses.Dialect) []probe {
	var list []probe
	for _, sample := range samples {
		list = append(list, sampleProbes(d, sample.Type, sample.texts)...)
	}
	if !d.SelectOnly {
		list = slices.Concat(list, digestProbes(d), rowProbes(d), ruleProbes(d))
	}
	return slices.DeleteFunc(list, func(p probe) bool {
		return d.SelectOnly && p.ability != fetches || len(p.exprs) == 0 || slices.ContainsFunc(p.exprs, func(e expr) bool { return e.SQL == "" })
	})
}

// expect makes a probe of one expression.
func expect(c claim, what string, e expr, want value.Value) probe {
	return probe{c, []expr{e}, func(got []value.Value) string { return differs(what, got[0], want) }}
}

// differs describes a wrong answer, or gives "" for a right one.
func differs(what string, got, want value.Value) string {
	if value.Compare(got, want) == 0 {
		return ""
	}
	shownGot, shownWant := value.ShowPair(got, want, 60)
	return fmt.Sprintf("%s as %s, not %s", what, shownGot, shownWant)
}

func text(sql string) expr    { return expr{SQL: sql, Type: warehouses.TextType} }
func integer(sql string) expr { return expr{SQL: sql, Type: warehouses.Int64Type} }

func sampleProbes(d *warehouses.Dialect, t warehouses.Type, texts []string) (list []probe) {
	hashing := probe{claim: claim{hashes, class(t)}, judge: allDiffer}
	hash := func(e expr) {
		if d.NativeHash != nil && e.SQL != "" {
			hashing.exprs = append(hashing.exprs, integer(d.NativeHash([]expr{e})))
		}
	}
	for _, sample := range texts {
		e, want := expr{SQL: d.Constant(sample, t), Type: t}, value.Decode(sample, t)
		if e.SQL == "" {
			continue
		}
		list = append(list,
			expect(claim{fetches, class(t)}, "sends a value", expr{SQL: d.Fetch(e), Type: t}, want),
			expect(claim{prints, class(t)}, "prints a value", text(d.Print(e)), value.OfText(want.Print(t))))
		hash(e)
	}
	if null := (expr{SQL: d.Cast("NULL", t), Type: t}); null.SQL != "" {
		list = append(list, expect(claim{prints, class(t)}, "prints NULL", text(d.Print(null)), value.Value{}))
		hash(null)
	}
	return append(list, hashing)
}

func allDiffer(hashes []value.Value) string {
	for i, hash := range hashes {
		if hash.IsNull() || hash.Int() < 0 || slices.ContainsFunc(hashes[:i], func(other value.Value) bool { return value.Compare(hash, other) == 0 }) {
			return "its own hash does not tell two values apart"
		}
	}
	return ""
}

func digestProbes(d *warehouses.Dialect) (list []probe) {
	last15Digits := func(sum []byte) value.Value {
		return value.OfInt(int64(binary.BigEndian.Uint64(sum[len(sum)-8:]) & (1<<60 - 1)))
	}
	for _, sample := range []string{"", "abc", hardText} {
		constant := d.Constant(sample, warehouses.TextType)
		if constant == "" {
			continue
		}
		joined := d.Concat(constant, "'|'")
		md5Sum, sha256Sum := md5.Sum([]byte(sample+"|")), sha256.Sum256([]byte(sample+"|"))
		list = append(list,
			expect(claim{digests, "MD5"}, "computes an MD5", integer(d.Digest.Of(joined)), last15Digits(md5Sum[:])),
			expect(claim{digests, "SHA-256"}, "computes a SHA-256", integer(d.DigestSHA256.Of(joined)), last15Digits(sha256Sum[:])))
	}
	return list
}

// remainders is the claim that keys of any exact type can be sorted into buckets.
var remainders = claim{applies, "remainders"}

func rowProbes(d *warehouses.Dialect) (list []probe) {
	for _, t := range []warehouses.Type{warehouses.Int64Type, {Kind: warehouses.Decimal, Precision: 38}} {
		remainder := d.Cast(d.Mod.Of(d.Constant("9007199254740993", t), "8191"), warehouses.Int64Type)
		list = append(list, expect(remainders, "computes a remainder", integer(remainder), value.OfInt(9007199254740993%8191)))
	}
	word := func(s string) expr { return text(d.Constant(s, warehouses.TextType)) }
	for _, other := range []string{"a ", "A"} {
		equal := warehouses.Template("CASE WHEN $1 = $2 THEN 1 ELSE 0 END").Of(d.Exact(word("a")), d.Exact(word(other)))
		list = append(list, expect(claim{compares, "text"}, fmt.Sprintf("answers 'a' = %q", other), integer(equal), value.OfInt(0)))
	}
	if d.NativeHash == nil {
		return list
	}
	null := text(d.Cast("NULL", warehouses.TextType))
	moving := probe{claim: claim{hashes, "rows"}, judge: allDiffer}
	for _, row := range [][]expr{{null, word("a")}, {word("a"), null}, {word(""), word("a")}, {word("a"), word("")}, {word("ab"), word("c")}, {word("a"), word("bc")}} {
		moving.exprs = append(moving.exprs, integer(d.NativeHash(row)))
	}
	list = append(list, moving)
	// Under a linear hash, the sum survives two rows swapping a value.
	number := func(n int) expr { return integer(d.Constant(fmt.Sprint(n), warehouses.Int64Type)) }
	for n := 1; n <= 4; n++ {
		swapping := probe{claim: claim{hashes, "rows"}, judge: func(h []value.Value) string {
			if (h[0].Int()+h[1].Int()-h[2].Int()-h[3].Int())<<8 == 0 {
				return "its own hash does not notice two rows swapping a value"
			}
			return ""
		}}
		for _, row := range [][]expr{{number(n), number(10)}, {number(n + 1), number(20)}, {number(n), number(20)}, {number(n + 1), number(10)}} {
			swapping.exprs = append(swapping.exprs, integer(d.NativeHash(row)))
		}
		list = append(list, swapping)
	}
	return list
}

func ruleProbes(d *warehouses.Dialect) (list []probe) {
	add := func(rule string, template warehouses.Template, argument string, from, to warehouses.Type, sample, want string) {
		if sql := template.Of(d.Constant(sample, from), argument); sql != "" {
			list = append(list, expect(claim{applies, rule}, fmt.Sprintf("gives %q", sample), expr{SQL: d.Fetch(expr{SQL: sql, Type: to}), Type: to}, value.Decode(want, to)))
		}
	}
	textType, instant := warehouses.TextType, warehouses.Type{Kind: warehouses.TimestampTZ, Scale: 6}
	add("text length", d.Length, "-", textType, warehouses.Int64Type, "é😀 ", "3")
	add("ignoring case", d.Lower, "-", textType, textType, "I aZ", "i az")
	add("ignoring surrounding spaces", d.Trim, "-", textType, textType, "  \ta\u00a0 ", "\ta\u00a0")
	add("rounding", d.Round, "2", centsType, centsType, "0.125", "0.13")
	add("rounding", d.Round, "2", centsType, centsType, "-0.125", "-0.13")
	add("cutting times", d.Truncate, "millisecond", timestampType, timestampType, "1969-12-31 23:59:59.999999", "1969-12-31 23:59:59.999")
	add("cutting times", d.Truncate, "day", timestampType, timestampType, "2024-03-01 23:59:59.9", "2024-03-01 00:00:00")
	if fine := (warehouses.Type{Kind: warehouses.Timestamp, Scale: 9}); d.CutsNanoseconds {
		add("cutting times", d.Truncate, "second", fine, fine, "1969-12-31 23:59:59.999999999", "1969-12-31 23:59:59")
	}
	paris := d.Text("Europe/Paris")
	add("time zones", d.InZone, paris, timestampType, instant, "2024-10-27 02:30:00", "2024-10-27 01:30:00")
	add("time zones", d.InZone, paris, timestampType, instant, "2024-03-31 02:30:00", "2024-03-31 01:30:00")
	return list
}
