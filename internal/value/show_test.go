package value

import (
	"strings"
	"testing"
)

func TestOrdinaryEmojiAndWordsAreShownAsTheyAre(t *testing.T) {
	for _, text := range []string{"I ❤\ufe0f it", "👨\u200d👩\u200d👧", "🧑🏽\u200d⚕\ufe0f", "1\ufe0f\u20e3", "می\u200cخواهم", "क्\u200dष",
		"🏴\U000e0067\U000e0062\U000e0065\U000e006e\U000e0067\U000e007f"} {
		if got := OfText(text).Show(); got != `"`+text+`"` || Visible(got) != got {
			t.Errorf("%+q is shown as %+q", text, got)
		}
	}
}

func TestStrayInvisibleCharactersAreSpeltOut(t *testing.T) {
	for text, want := range map[string]string{
		"a\u200cb": `"a\u200cb"`, "a\ufe0f": `"a\ufe0f"`, "❤\u200d": `"❤\u200d"`, "می\u200c": `"می\u200c"`, "م\u202eی": `"م\u202eی"`, "\"\xff": `"\"\xff"`,
	} {
		if got := OfText(text).Show(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAPairShowsWhereItDiffers(t *testing.T) {
	long := strings.Repeat("ab", 20)
	for _, c := range [][4]string{
		{"❤\ufe0f می\u200cخواهم", "❤\ufe0f میخواهم", "\"❤\ufe0f می" + `\u200c` + `خواهم"`, "\"❤\ufe0f میخواهم\""},
		{"❤\ufe0f", "❤", `"❤\ufe0f"`, `"❤"`},
		{"❤\ufe0f", "no", "\"❤\ufe0f\"", `"no"`},
		{long + "x", long + "y", `…abababababx"`, `…abababababy"`},
		{long, long, `"abababababababababa…`, `"abababababababababa…`},
	} {
		if source, target := ShowPair(OfText(c[0]), OfText(c[1]), 20); source != c[2] || target != c[3] {
			t.Errorf("got %+q and %+q, want %+q and %+q", source, target, c[2], c[3])
		}
	}
}
