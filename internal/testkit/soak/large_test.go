package soak

import (
	"bytes"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"maps"
	random "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

var (
	largeRows   = flag.Int("rows", 100_000, "the rows of each large table")
	largeRounds = flag.Int("rounds", 1, "how often each shape of large table is generated")
)

// codeColumn generates the codes that migrations are full of, in which a weak hash takes near misses for equal.
type codeColumn struct {
	name, sqlType string
	generate      func(r *random.Rand, n int) string
}

var codeColumns = []codeColumn{
	{"k", "varchar", func(_ *random.Rand, n int) string { return fmt.Sprintf("CUST%04d-ORD%04d", n/10_000, n%10_000) }},
	{"reference", "varchar", func(r *random.Rand, _ int) string { return fmt.Sprintf("202401%02d%08d", 1+r.IntN(28), r.IntN(1e8)) }},
	{"amount", "decimal(38,7)", func(r *random.Rand, _ int) string { return fmt.Sprintf("1%07d.%07d", r.IntN(1e7), r.IntN(1e7)) }},
	{"account", "bigint", func(r *random.Rand, _ int) string { return fmt.Sprint(1e15 + r.Int64N(1e15)) }},
}

// nearMiss changes two digits of a code, or has them trade places. Often they end two words
// of eight bytes, where a hash that mixes by multiplying lets one change cancel the other.
func nearMiss(r *random.Rand, code string) string {
	for {
		changed := []byte(code)
		first := oneOf(r, 1+r.IntN(len(code)-1), 7)
		second := oneOf(r, 1+r.IntN(len(code)-1), (first+8)%len(code))
		changed[first], changed[second] = changed[second], changed[first]
		if r.IntN(2) == 0 {
			changed[first], changed[second] = byte('0'+r.IntN(10)), byte('0'+r.IntN(10))
		}
		if isDigit(code[first]) && isDigit(code[second]) && second > 0 && string(changed) != code {
			return string(changed)
		}
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// shape is a kind of large pair of tables, and a stage that it is there to reach.
type shape struct {
	name string
	// oneIn rows have a fault.
	oneIn int
	// skewed gives most rows one key, and inOrder keeps the target in the source's order.
	skewed, inOrder bool
	tuning          assertions.Tuning
	stage           string
}

var shapes = []shape{
	{name: "sparse", oneIn: 4000, tuning: assertions.Tuning{Buckets: 127}, stage: "split by key"},
	{name: "dense", oneIn: 2, stage: "match keys"},
	{name: "dense and in order", oneIn: 3, inOrder: true, tuning: assertions.Tuning{PreviewFrom: 1}, stage: "preview"},
	{name: "skewed", oneIn: 2000, skewed: true, stage: "split by row"},
}

// generate makes both sides' rows, and counts the faults as it plants them.
func (s shape) generate(r *random.Rand) (source, target [][]string, expectation string) {
	var missing, extra, changed int
	columns := map[string]int{}
	for n := range *largeRows {
		var row []string
		for _, column := range codeColumns {
			row = append(row, column.generate(r, n))
		}
		sharesKey := s.skewed && n%10 > 0
		if sharesKey {
			row[0] = "CUST9999-ORD9999"
		}
		source, row = append(source, row), slices.Clone(row)
		switch fault := r.IntN(10); {
		case sharesKey || r.IntN(s.oneIn) > 0 && n != 50:
			target = append(target, row)
		case fault == 0:
			missing++
		case fault == 1:
			target, extra = append(target, row, row), extra+1
		default:
			at := 1 + r.IntN(len(row)-1)
			row[at] = nearMiss(r, row[at])
			target, changed = append(target, row), changed+1
			columns[codeColumns[at].name]++
		}
	}
	if s.skewed { // one row of the common key is lost
		source, missing = append(source, slices.Concat([]string{"CUST9999-ORD9999"}, source[0][1:])), missing+1
	}
	if !s.inOrder {
		r.Shuffle(len(target), func(i, j int) { target[i], target[j] = target[j], target[i] })
	}
	var listed []string
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		listed = append(listed, fmt.Sprintf("%s:%d", name, columns[name]))
	}
	return source, target, fmt.Sprintf("failed missing=%d extra=%d changed=%d columns=%s", missing, extra, changed, strings.Join(listed, ","))
}

// load stores rows on PostgreSQL or in a DuckDB file, and gives the warehouse and the table.
func load(t *testing.T, side string, onServer bool, rows [][]string) (warehouses.Config, string) {
	var definitions []string
	for _, column := range codeColumns {
		definitions = append(definitions, column.name+" "+column.sqlType)
	}
	var lines bytes.Buffer
	for _, row := range rows {
		lines.WriteString(strings.Join(row, ",") + "\n")
	}
	table := "soak_" + strings.ToLower(rand.Text())
	create := fmt.Sprintf("CREATE TABLE %s (%s)", table, strings.Join(definitions, ", "))
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	if !onServer {
		path := filepath.Join(t.TempDir(), "soak.duckdb")
		db, err := sql.Open("duckdb", path+"?autoinstall_known_extensions=false")
		must(errors.Join(err, os.WriteFile(path+".csv", lines.Bytes(), 0o600)))
		_, err = db.ExecContext(t.Context(), fmt.Sprintf("%s; COPY %s FROM '%s.csv' (HEADER false)", create, table, path))
		must(errors.Join(err, db.Close()))
		return warehouses.Config{URL: "duckdb:" + path}, table
	}
	url := warehousetest.URL(t, "postgres")
	conn, err := pgconn.Connect(t.Context(), url)
	must(err)
	t.Cleanup(func() {
		must(errors.Join(conn.Exec(context.Background(), "DROP TABLE "+table).Close(), conn.Close(context.Background())))
	})
	must(conn.Exec(t.Context(), create).Close())
	_, err = conn.CopyFrom(t.Context(), &lines, "COPY "+table+" FROM STDIN (FORMAT csv)")
	must(err)
	return warehouses.Config{URL: url + "&application_name=" + side}, table
}

// TestNearMissesInLargeTables reaches each stage that narrows the rows, and expects exact counts.
func TestNearMissesInLargeTables(t *testing.T) {
	for n, onServer := range [][2]bool{{false, false}, {true, false}, {false, true}, {true, true}} {
		r := random.New(random.NewPCG(*seed, uint64(n)))
		for _, s := range slices.Repeat(shapes, *largeRounds) {
			t.Run(fmt.Sprintf("%s, on a server: %v", s.name, onServer), func(t *testing.T) {
				if onServer != [2]bool{} {
					warehousetest.URL(t, "postgres")
				}
				source, target, expectation := s.generate(r)
				configs, feature := map[string]warehouses.Config{}, "Feature: large\nScenario: large\n"
				for i, side := range []string{"source", "target"} {
					config, table := load(t, side, onServer[i], [][][]string{source, target}[i])
					configs[side], feature = config, feature+fmt.Sprintf("Given the %s table %q\n", side, table)
				}
				feature += "And the key \"k\"\n# expect: " + expectation + "\nThen the rows match"
				stages := featuretest.Run(t, feature, configs, featuretest.Tuned(s.tuning)).Scenarios[0].Stages
				if t.Log(expectation); !strings.Contains(strings.Join(stages, "\n"), s.stage) {
					t.Errorf("the stages %q lack %q", stages, s.stage)
				}
			})
		}
	}
}
