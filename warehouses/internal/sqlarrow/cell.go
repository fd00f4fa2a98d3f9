package sqlarrow

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/warehouses"
)

// cell appends what the driver scans to a builder of the column's arrowType.
type cell struct {
	column  warehouses.Column
	convert func(warehouses.Type, driver.Value) (driver.Value, error)
	builder array.Builder
	size    int
	err     error // kept apart from the driver's errors
}

var (
	errMisfit  = errors.New("a value does not fit that type")
	errNotUTF8 = errors.New("a value is not UTF-8")
)

// Scan implements [sql.Scanner].
func (c *cell) Scan(scanned any) error {
	c.size = 8
	c.err = c.append(scanned)
	return nil
}

func (c *cell) append(scanned driver.Value) (err error) {
	if scanned != nil && c.convert != nil {
		if scanned, err = c.convert(c.column.Type, scanned); err != nil {
			return err
		}
	}
	switch v := scanned.(type) {
	case nil:
		c.builder.AppendNull()
		return nil
	case []byte:
		return c.appendText(v)
	case string:
		return c.appendText([]byte(v))
	case int64:
		if integers, ok := c.builder.(*array.Int64Builder); ok {
			integers.Append(v)
			return nil
		}
		return c.appendInteger(strconv.AppendInt(nil, v, 10))
	case int, int8, int16, int32, uint, uint8, uint16, uint32, uint64, *big.Int:
		return c.appendInteger(fmt.Append(nil, v))
	case bool:
		return appendTo(c.builder, v)
	case float32:
		return appendTo(c.builder, float64(v))
	case float64:
		if c.column.Type.Bits == 32 {
			v = float64(float32(v)) // the driver may have parsed the float's shortest text
		}
		return appendTo(c.builder, v)
	case time.Time:
		return c.appendTime(v)
	}
	return fmt.Errorf("the driver gives it as %T", scanned)
}

func appendTo[T bool | float64 | string](builder array.Builder, v T) error {
	typed, ok := builder.(interface{ Append(T) })
	if !ok {
		return errMisfit
	}
	typed.Append(v)
	return nil
}

// appendInteger refuses a column of floats, which could round the integer, and one of texts or times.
func (c *cell) appendInteger(digits []byte) error {
	if kind := c.column.Type.Kind; !kind.IsExact() && kind != warehouses.Boolean {
		return errMisfit
	}
	return c.appendText(digits)
}

// appendText parses what drivers of text protocols send. After an error the batch is dropped.
func (c *cell) appendText(text []byte) error {
	c.size += len(text)
	var err error
	switch builder := c.builder.(type) {
	case *array.BinaryBuilder:
		builder.Append(text)
	case *array.StringBuilder:
		if !utf8.Valid(text) {
			return errNotUTF8
		}
		builder.BinaryBuilder.Append(text)
	case *array.BooleanBuilder:
		var v bool
		v, err = strconv.ParseBool(string(text))
		builder.Append(v)
	case *array.Int64Builder:
		var v int64
		v, err = strconv.ParseInt(string(text), 10, 64)
		builder.Append(v)
	case *array.Float64Builder:
		var v float64
		v, err = strconv.ParseFloat(string(text), c.column.Type.Bits)
		builder.Append(v)
	}
	if err != nil {
		return errMisfit // the parser's error quotes the value
	}
	return nil
}

// appendTime takes a value with no zone by its wall clock, in whatever location the driver put it.
func (c *cell) appendTime(at time.Time) error {
	const clock = "15:04:05.999999999"
	switch t := c.column.Type; {
	case t.Scale > 9:
		return errors.New("the driver keeps only nanoseconds")
	case t.Kind == warehouses.Date && at.Format(clock) == "00:00:00":
		return appendTo(c.builder, at.Format(time.DateOnly))
	case t.Kind == warehouses.Time:
		return appendTo(c.builder, at.Format(clock))
	case t.Kind == warehouses.Timestamp:
		return appendTo(c.builder, at.Format(time.DateOnly+" "+clock))
	case t.Kind == warehouses.TimestampTZ:
		return appendTo(c.builder, at.UTC().Format(time.DateOnly+" "+clock))
	}
	return errMisfit
}
