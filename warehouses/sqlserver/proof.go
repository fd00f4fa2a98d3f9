package sqlserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/selectonly"
)

// sample is a constant that a driver or a server could get wrong, and what must arrive for it.
type sample struct{ typeName, sql, want string }

var samples = []sample{
	{guid, "CAST('00112233-4455-6677-8899-AABBCCDDEEFF' AS UNIQUEIDENTIFIER)", "00112233-4455-6677-8899-aabbccddeeff"},
	{"DECIMAL", "CAST('-1234567890123456789012345678.0000000001' AS DECIMAL(38,10))", "-1234567890123456789012345678.0000000001"},
	{"MONEY", "CAST('-922337203685477.5807' AS MONEY)", "-922337203685477.5807"},
	{"SMALLMONEY", "CAST('-0.0001' AS SMALLMONEY)", "-0.0001"},
	{"DATE", "CAST('0001-01-01' AS DATE)", "0001-01-01"},
	{"TIME", "CAST('23:59:59.9999999' AS TIME(7))", "23:59:59.9999999"},
	{"SMALLDATETIME", "CAST('2079-06-06T23:59:00' AS SMALLDATETIME)", "2079-06-06 23:59:00"},
	{"DATETIME", "CAST('1753-01-01T00:00:00.003' AS DATETIME)", "1753-01-01 00:00:00.003"},
	{"DATETIME", "CAST('9999-12-31T23:59:59.997' AS DATETIME)", "9999-12-31 23:59:59.997"},
	{"DATETIME2", "CAST('9999-12-31T23:59:59.9999999' AS DATETIME2(7))", "9999-12-31 23:59:59.9999999"},
	{"DATETIMEOFFSET", "CAST('2024-03-01T00:30:00.0000001+05:45' AS DATETIMEOFFSET(7))", "2024-02-29 18:45:00.0000001"},
	{"VARCHAR", "CAST(N'é€' COLLATE Latin1_General_CI_AS AS VARCHAR(9))", "é€"},
	{"VARCHAR", "CAST(N'Ж' COLLATE Cyrillic_General_CI_AS AS VARCHAR(9))", "Ж"},
	{"NCHAR", "CAST(N' a' AS NCHAR(9))", " a"},
	{"NVARCHAR", "N'😀\ufffd\uffffd '", "😀\ufffd\uffffd "},
}

// refuted says, by the name of a type, how one of its constants arrived wrong.
type refuted map[string]error

// doubt covers all texts by any of them, since they are fetched in one way.
func (r refuted) doubt(t warehouses.Type) error {
	if isText(t) {
		return cmp.Or(r["VARCHAR"], r["NCHAR"], r["NVARCHAR"])
	}
	return r[t.Name]
}

// prove fetches the samples in one query or, if that fails, one by one.
func prove(ctx context.Context, session selectonly.Session) (refuted, error) {
	wrong := refuted{}
	together, err := fetchSamples(ctx, session, samples...)
	for i, s := range samples {
		var got []string
		if together != nil {
			got = together[i:]
		} else if !selectonly.MayPass(ctx, err) {
			got, err = fetchSamples(ctx, session, s)
		}
		switch {
		case selectonly.MayPass(ctx, err):
			return nil, err
		case err != nil:
			wrong[s.typeName] = fmt.Errorf("and a constant of such a type failed to arrive (%w)", err)
		case got[0] != s.want:
			wrong[s.typeName] = fmt.Errorf("and the constant %q of such a type arrived as %q", s.want, got[0])
		}
	}
	return wrong, nil
}

func fetchSamples(ctx context.Context, session selectonly.Session, samples ...sample) ([]string, error) {
	items := make([]string, len(samples))
	for i, s := range samples {
		t := types[s.typeName]
		t.Name = s.typeName
		items[i] = fmt.Sprintf("%s AS c%d", fetch(warehouses.Expr{SQL: s.sql, Type: t}), i)
	}
	rows, err := warehouses.ReadStrings(session.Query(ctx, "SELECT "+strings.Join(items, ", ")))
	if err != nil {
		return nil, err
	}
	if len(rows) != 1 || len(rows[0]) != len(samples) {
		return nil, errors.New("the server did not send one row of constants")
	}
	return rows[0], nil
}
