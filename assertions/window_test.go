package assertions_test

import (
	"fmt"
	"testing"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

func TestAnImpossibleDateStaysInAWindow(t *testing.T) {
	rows := func(amount string) string {
		return "SELECT i AS id, seen, " + amount + ` AS amount FROM (VALUES (1, '2023-02-05'), (2, '2023-13-45'), (3, '0000-00-00'), (4, '2023-04-31'),
			(5, '2022-02-30'), (6, '2023-05-00'), (7, 'YYYY-MM-DD'), (8, '2023-12-31'), (9, '2020-02-29'), (10, '2023-10-30 10:00:00'),
			(11, '2023-02-29'), (12, '1900-02-29'), (13, '2000-02-29'), (14, 'xxxx-01-01')) t (i, seen)`
	}
	onEachPair(t, func(t *testing.T, remote remotes) {
		store(t, remote, rows("1"), rows("1 + "+when("i > 1"))).run(t, byID+`And only rows where "seen" is between "2023-02-01" and "2023-02-28"
			# expect: failed source=10 target=10 changed=9
			Then the rows match`)
	})
}

func TestAWindowOnAServersTextRefusesTimesInOtherZones(t *testing.T) {
	server := warehouses.Config{URL: warehousetest.URL(t, "postgres")}
	const window = "And only rows where \"seen\" is between \"2023-02-01\" and \"2023-02-28\"\n# expect: %s\nThen the rows match\n"
	for seen, expectation := range map[string]string{
		"2023-03-01 00:30:00+02": "error says=outside_UTC", "2023-01-31T23:30:00-05:00": "error says=outside_UTC",
		"2023-03-01 00:30:00 Europe/Paris": "error says=outside_UTC", "2023-03-01 00:30:00 CET": "error says=outside_UTC", "2023-02-28T23:30:00.5Z": "passed source=2",
		"2023-02-28 23:30:00+00": "passed source=2", "2023-03-01 00:30:00": "passed source=1", "2023-02-10 00:30:00+02": "passed source=2",
	} {
		rows := "SELECT * FROM (VALUES ('2023-02-05'), ('" + seen + "')) t (seen)"
		store(t, remotes{"source": server, "target": server}, rows, rows).run(t, fmt.Sprintf(window, expectation))
	}
	const local = "SELECT CAST('2023-02-28 22:00:00' AS TEXT) AS seen"
	store(t, remotes{"source": server}, local, local).run(t,
		"And the values are compared:\n| column | rule |\n| seen | with source times in America/New_York |\n"+fmt.Sprintf(window, "error says=outside_UTC"))
}
