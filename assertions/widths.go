package assertions

import (
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/warehouses"
)

// widths measures exact numbers that arrive as text, as they do from an engine
// whose decimals may be NaN or very long. Most turn out to fit a decimal type,
// in which the embedded engine compares them far more quickly.
type widths struct {
	whole, fraction int
	// misfit is set by anything but plain digits.
	misfit bool
}

func widthsOf(declared warehouses.Type) widths {
	digits, bounded := declared.Digits()
	if !bounded || digits+declared.Scale > maxPrecision {
		return widths{whole: 1, misfit: !declared.Kind.IsExact()}
	}
	return widths{whole: digits, fraction: declared.Scale, misfit: !declared.Kind.IsExact()}
}

// maxPrecision is the most digits of the embedded engine's decimals.
const maxPrecision = 38

func (w *widths) add(column arrow.Array) {
	texts, ok := column.(*array.String)
	w.misfit = w.misfit || !ok
	for row := 0; !w.misfit && row < texts.Len(); row++ {
		if texts.IsValid(row) {
			whole, fraction, _ := strings.Cut(strings.TrimPrefix(texts.Value(row), "-"), ".")
			w.whole, w.fraction = max(w.whole, len(whole)), max(w.fraction, len(fraction))
			w.misfit = whole == "" || !isDigits(whole) || !isDigits(fraction)
		}
	}
}

func isDigits(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c < '0' || c > '9' })
}

// fit casts a stored text to the decimal type that holds all its numbers, if there is one.
func (w widths) fit(d *warehouses.Dialect, stored expr) expr {
	if w.misfit || stored.Type.Kind != warehouses.Text || w.whole+w.fraction > maxPrecision {
		return stored
	}
	t := warehouses.Type{Kind: warehouses.Decimal, Precision: w.whole + w.fraction, Scale: w.fraction}
	return expr{SQL: d.Cast(stored.SQL, t), Type: t}
}
