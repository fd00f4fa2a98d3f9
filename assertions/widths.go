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

// fitted gives the relation in which the numbers that fit are decimals, and retypes their columns.
func fitted(d *warehouses.Dialect, from string, columns []expr, measured []widths) string {
	items := sqlOf(columns)
	for i, w := range measured {
		if !w.misfit && columns[i].Type.Kind == warehouses.Text && w.whole+w.fraction <= maxPrecision {
			columns[i].Type = warehouses.Type{Kind: warehouses.Decimal, Precision: w.whole + w.fraction, Scale: w.fraction}
			items[i] = d.Cast(items[i], columns[i].Type)
		}
	}
	return "(" + selectList(items) + " FROM " + from + ")"
}
