package value_test

import (
	"strings"
	"testing"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Each line has the spellings of one value, which differs from those of the type's other lines.
func TestOneValueInSeveralSpellings(t *testing.T) {
	for name, lines := range map[string][]string{
		"uuid": {
			`a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11|a0eebc999c0b4ef8bb6d6bb9bd380a11|\xa0eebc999c0b4ef8bb6d6bb9bd380a11`,
			"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a12", "a0eebc9-99c0b-4ef8-bb6d-6bb9bd380a11", "none", "NONE",
		},
		"char(4)": {"ab|ab  ", " ab", "ab\t"},
		"inet":    {"10.0.0.1|10.0.0.1/32", "10.0.0.1/24", "10.0.0.0/24", "::1|::1/128|0:0::1", "::ffff:10.0.0.1", "010.0.0.1"},
		"timetz": {
			"10:00:00+02|08:00:00+00|13:30:00.000 +05:30|08:00:00Z", "10:00:00+00", "08:00:00", "08:00:00.5+00", "23:00:00-02|01:00:00+00",
			"24:00:00+00", "00:00:00+00",
		},
		"interval": {
			"1 year 2 mons 3 days 04:05:06.7|14 months 3 days 04:05:06.700|P1Y2M3DT4H5M6.7S|1-2 3 4:5:6.7",
			"1 mon|1 month|0-1|INTERVAL '0-1' YEAR TO MONTH|INTERVAL '1' MONTH|P1M", "30 days", "PT1M|00:01:00",
			"1 day|1 00:00:00.000|P1D", "24:00:00", "-1 years -2 mons|-1-2|-P1Y2M|P-1Y-2M", "-1 years +2 mons",
			"-1 days -02:00:00|-1 02:00:00|0-0 -1 -2:0:0|INTERVAL '-1 02:00:00' DAY TO SECOND", "-1 days +02:00:00|-1 day 02:00:00|0-0 -1 2:0:0|-1 +2:00:00",
			"00:00:00|0 days|PT0S", "-00:00:00.5", "00:00:00.5", "", "1 fortnight", "P",
		},
		"interval day to second": {"1 01:00:00|25:00:00|1 day 01:00:00", "1 mon", "30 00:00:00|720:00:00"},
		"decimal":                {"-1234.5|-$1,234.50", "1234.5|$1,234.50"},
		"timestamp": {
			"2019-03-21 16:10:33.25|21-MAR-2019 04.10.33.250000 PM|2019-03-21-16.10.33.250000|21-MAR-2019 05.10.33.25 PM +01:00",
			"2019-03-21 04:10:33|21-MAR-2019 04.10.33 AM",
		},
		"text[]":                {`["a","b c",null]|{a,"b c",NULL}`, `["a","b c","NULL"]|{a,"b c","NULL"}`, "[]|{}", `[""]|{""}`, `[["\"","\\"]]|{{"\"","\\"}}`},
		"struct(n int, s text)": {`{"n":1,"s":"a \"b\""}|(1,"a ""b""")`, `{"n":null,"s":""}|(,"")`, `{"n":null,"s":null}|(,)`},
	} {
		form, lineOf := value.Form{Type: typeNamed(t, name)}, map[string]string{}
		for _, line := range lines {
			keys := map[string]bool{}
			for text := range strings.SplitSeq(line, "|") {
				normal := form.Normalise(value.OfText(text), value.Source, value.Reading{})
				if other, taken := lineOf[normal.Key()]; taken && other != line || normal.Class == value.Unreadable {
					t.Errorf("as %s, %q is read as %s, like %q", name, text, normal, other)
				}
				keys[normal.Key()], lineOf[normal.Key()] = true, line
			}
			if len(keys) > 1 {
				t.Errorf("as %s, %s are several values: %v", name, line, keys)
			}
		}
	}
}

func typeNamed(t *testing.T, name string) warehouses.Type {
	parsed, err := warehouses.ParseType(name, nil)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestWhatOnlyLooksLikeASpellingIsUnreadable(t *testing.T) {
	for name, texts := range map[string][]string{
		"decimal":               {"$5", "€5.00", "$1,23.00", "+5", "12E3"},
		"date":                  {"20190321"},
		"integer[]":             {"{1,}", "{1", "{1}x", "[0:1]={1,2}"},
		"struct(n int, s text)": {"(1)", "(1,a,b)", `(1,"a)`},
	} {
		for _, text := range texts {
			if v := (value.Reading{}).Read(text, typeNamed(t, name)); v.Class != value.Unreadable {
				t.Errorf("as %s, %q is read as %s", name, text, v)
			}
		}
	}
}
