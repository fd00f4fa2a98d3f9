package bigquery

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/parity/parity/warehouses"
)

func versionsOf(t *testing.T, s *session, name, column string) []warehouses.Version {
	t.Helper()
	relation, err := table(t, s, name)
	check(t, err)
	versions, err := relation.Versions(t.Context(), column)
	check(t, err)
	return versions
}

func TestAPartitionIsBoundedByItsID(t *testing.T) {
	bounded := func(least, greatest string) warehouses.Version {
		return warehouses.Version{Bounded: true, Least: least, Greatest: greatest}
	}
	server := start(t)
	s := begin(t, server.Config())
	for i, c := range []struct {
		typeName, by, inside, outside string
		want                          warehouses.Version
	}{
		{"DATE", "v", "'2024-02-29'", "'1959-12-31'", bounded("2024-02-29", "2024-02-29")},
		{"DATE", "DATE_TRUNC(v, MONTH)", "'2024-02-10'", "'2160-01-01'", bounded("2024-02-01", "2024-02-29")},
		{"DATETIME", "DATETIME_TRUNC(v, YEAR)", "'2024-02-10 10:00:00'", "'1900-01-01'", bounded("2024-01-01 00:00:00", "2024-12-31 23:59:59.999999")},
		{"TIMESTAMP", "TIMESTAMP_TRUNC(v, HOUR)", "'2024-02-10 10:30:00+01'", "'1900-01-01'", bounded("2024-02-10 09:00:00", "2024-02-10 09:59:59.999999")},
		{"INT64", "RANGE_BUCKET(v, GENERATE_ARRAY(2000, 3000, 10))", "2024", "3000", bounded("2020", "2029")},
	} {
		name := fmt.Sprint("t", i)
		execute(t, server, fmt.Sprintf("CREATE TABLE %s (v %s, other DATE) PARTITION BY %s", name, c.typeName, c.by),
			fmt.Sprintf("INSERT %s VALUES (%s, NULL), (NULL, NULL), (%s, NULL)", name, c.inside, c.outside))
		got := [][]warehouses.Version{versionsOf(t, s, name, "V"), versionsOf(t, s, name, "other")}
		want := [][]warehouses.Version{{c.want, {Bounded: true, Nulls: true, OnlyNulls: true}, {}}, {{}, {}, {}}}
		if difference := cmp.Diff(want, got, cmpopts.IgnoreFields(warehouses.Version{}, "Mark")); difference != "" {
			t.Errorf("by %s (-want +got):\n%s", c.by, difference)
		}
	}
}

const days = "SELECT n AS id, DATE_ADD(DATE '2025-03-01', INTERVAL MOD(n, 4) DAY) AS day FROM UNNEST(GENERATE_ARRAY(1, 100)) AS n"

func TestAChangeChangesTheMarkOfItsPartitionAlone(t *testing.T) {
	server := start(t, "CREATE TABLE parted PARTITION BY day AS "+days, "CREATE TABLE whole AS "+days)
	s := begin(t, server.Config())
	for _, c := range []struct{ statements, changed string }{
		{"SELECT 1", ""},
		{"UPDATE $ SET id = -1 WHERE id = 1", "2025-03-02"},
		{"DELETE FROM $ WHERE id = 2", "2025-03-03"}, // which leaves the partition's time alone
		{"INSERT $ VALUES (0, '2025-03-09')", "2025-03-09"},
		{"DROP TABLE $; CREATE TABLE $ PARTITION BY day AS " + days, "2025-03-01 2025-03-02 2025-03-03 2025-03-04"},
	} {
		parted, whole := versionsOf(t, s, "parted", "day"), versionsOf(t, s, "whole", "day")
		for statement := range strings.SplitSeq(c.statements, ";") {
			execute(t, server, strings.ReplaceAll(statement, "$", "parted"), strings.ReplaceAll(statement, "$", "whole"))
		}
		var changed []string
		for _, version := range versionsOf(t, s, "parted", "day") {
			if !slices.Contains(parted, version) {
				changed = append(changed, version.Least)
			}
		}
		if kept := slices.Equal(whole, versionsOf(t, s, "whole", "day")); strings.Join(changed, " ") != c.changed || kept != (c.changed == "") {
			t.Errorf("%s changed %q; the plain table kept its mark: %t", c.statements, changed, kept)
		}
	}
}

func TestThereIsNoEvidenceOfWhatMetadataDoesNotFollow(t *testing.T) {
	server := start(t, "CREATE TABLE streamed PARTITION BY day AS "+days, "CREATE VIEW shown AS SELECT * FROM streamed",
		"CREATE TABLE external_days AS "+days, "CREATE TABLE expiring PARTITION BY day OPTIONS (partition_expiration_days = 7) AS "+days)
	server.HoldInStreamingBuffer("streamed")
	s := begin(t, server.Config())
	for _, name := range []string{"streamed", "shown", "external_days"} {
		if versions := versionsOf(t, s, name, "day"); versions != nil {
			t.Errorf("%s has the versions %v", name, versions)
		}
	}
	if first := versionsOf(t, s, "expiring", "day"); first[0] == versionsOf(t, s, "expiring", "day")[0] {
		t.Errorf("an expired partition keeps the mark %s", first[0].Mark)
	}
}

func TestTheStandInBillsOnlyThePartitionsThatAConstantSelects(t *testing.T) {
	s := begin(t, start(t, "CREATE TABLE t PARTITION BY day AS "+days).Config())
	const partitionBytes = 25 * 16
	for condition, partitions := range map[string]int64{
		"day = '2025-03-01'": 1, "day BETWEEN '2025-03-01' AND '2025-03-02' AND id = 1": 2, "day IS NULL OR day IN ('2025-03-04')": 1,
		"CAST(day AS TIMESTAMP) >= '2025-03-04'": 1, "day = '2025-03-01' OR id = 1": 4, "day > DATE_ADD(day, INTERVAL 1 DAY)": 4,
		"CAST(day AS STRING) = '2025-03-01'": 4,
	} {
		plan, err := s.dryRun(t.Context(), "SELECT COUNT(*) FROM (SELECT * FROM t) r WHERE "+condition)
		if err != nil || plan.bytes != partitions*partitionBytes {
			t.Errorf("%s reads %d bytes, %v; want %d partitions", condition, plan.bytes, err, partitions)
		}
	}
}

func TestATableThatDemandsAFilterIsComparedAlsoThroughAViewAndInThePast(t *testing.T) {
	server := start(t, "CREATE TABLE guarded PARTITION BY day OPTIONS (require_partition_filter = TRUE) AS "+days,
		"CREATE VIEW shown AS SELECT * FROM guarded", "CREATE TABLE plain AS "+days)
	then := time.Now().UTC().Format("2006-01-02 15:04:05.000000Z")
	execute(t, server, "UPDATE guarded SET id = -1 WHERE id = 1 AND day = '2025-03-02'")
	scenario := func(target, given, expectation string) string {
		return fmt.Sprintf(`
			Scenario: %s %s
				Given the source table "plain"
				And the target table %[1]q
				%[3]s
				And the key "id"
				# expect: %[2]s
				Then the rows match`, target, expectation, given)
	}
	const filter = "And only rows where \"day = '2025-03-02'\"\n"
	runOn(t, server, scenario("guarded", filter, "failed source=25 missing=1 extra=1")+scenario("shown", filter, "failed missing=1 extra=1")+
		scenario("guarded", filter+`And the target as of "`+then+`"`, "passed source=25")+scenario("shown", "", "error says=without_a_filter"))
}
