package table

import (
	"strconv"

	"github.com/tracecomp/tracecomp/internal/text/decimal"
	"github.com/tracecomp/tracecomp/trace"
)

// Append appends the value as every text format spells it, with no quotes and no escapes.
func (v *Value) Append(dst []byte) []byte {
	switch v.Kind {
	case IntValue:
		return decimal.AppendInt(dst, v.Int)
	case FloatValue:
		return decimal.AppendFloat(dst, v.Float)
	case BoolValue:
		return strconv.AppendBool(dst, v.Bool)
	case TextValue:
		return append(dst, v.Text...)
	default:
		return appendList(dst, v.List)
	}
}

// appendList joins the numbers with underscores.
func appendList(dst []byte, numbers []int) []byte {
	for i, n := range numbers {
		if i > 0 {
			dst = append(dst, '_')
		}
		dst = appendPeer(dst, n)
	}
	return dst
}

func appendPeer(dst []byte, peer int) []byte {
	switch peer {
	case trace.AnyPeer:
		return append(dst, "any"...)
	case trace.NullPeer:
		return append(dst, "null"...)
	}
	return decimal.AppendInt(dst, int64(peer))
}
