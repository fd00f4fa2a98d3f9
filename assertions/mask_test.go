package assertions_test

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestAMaskedValueIsNowhereInTheReport(t *testing.T) {
	const source = `SELECT * FROM (VALUES (1, 'ann@secret.example', 77001, DATE '1977-07-07'), (2, 'bo@secret.example', 77002, DATE '1977-07-08')) t (id, email, salary, born)`
	const target = `SELECT * FROM (VALUES (1, 'ANN@secret.example', '77003 EUR', DATE '1977-07-07'), (3, 'cy@secret.example', '77002', DATE '1977-07-09')) t (id, mail, salary, born)`
	const steps = byID + `And the columns "email, salary, born" are masked
		And the source column "login" is computed as "replace(email, '@secret.example', '')"
		And the target column "login" is computed as "mail"
		And only source rows where "email <> 'di@secret.example'"
		And only rows where "born" is between "1977-01-01" and "1977-12-31"
		And the rows where "CAST(salary AS TEXT) = '77002'" may differ until "2099-01-01" because "known"
		# expect: failed changed=1
		Then the rows match
		# expect: failed
		And the column statistics match
		# expect: failed
		And the profiles match
		# expect: failed
		And the target column "salary" has no nulls
		# expect: failed says=id_=_3
		And no target row has "id = 3"
		# expect: failed
		And no source row has "email = 'bo@secret.example'"`
	onEachPair(t, func(t *testing.T, remote remotes) {
		whole, err := json.Marshal(store(t, remote, source, target).run(t, steps))
		if err != nil {
			t.Fatal(err)
		}
		for _, secret := range []string{"secret.example", "7700", "1977-", `"ann`} {
			if at := strings.Index(string(whole), secret); at >= 0 {
				t.Errorf("the report shows …%s", whole[max(0, at-200):at+len(secret)])
			}
		}
	})
}
