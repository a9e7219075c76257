package csvtrace

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/internal/text/decimal"
)

var (
	errAmbiguous = errors.New("could have a decimal mark or a thousands mark; write it without the thousands mark")

	// groupMarks removes the marks that can only group digits.
	groupMarks     = strings.NewReplacer("\u2212", "-", " ", "", "\u00a0", "", "\u202f", "", "\u2009", "", "'", "", "\u2019", "", "_", "")
	groupedBySpace = regexp.MustCompile(`^'?[-+\x{2212}]?\d{1,3}([ \x{a0}\x{202f}\x{2009}'\x{2019}_]\d{3})*([.,]\d*)?$|^'?\x{2212}?[\d.,]+$`)
	groupedByComma = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$`)
	groupedByPoint = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`)
)

// readings rewrites a number in plain notation in two ways: assuming that its decimal
// mark is a point, and assuming that it is a comma. An impossible reading is empty.
func readings(text string) (point, comma string) {
	if strings.Trim(text, "0123456789.,eE+-") != "" || strings.ContainsAny(text, " '_\u00a0\u202f\u2009\u2019") {
		if !groupedBySpace.MatchString(text) {
			return "", ""
		}
		text = groupMarks.Replace(text)
	}
	switch {
	case !strings.Contains(text, ","):
		point = text
	case groupedByComma.MatchString(text):
		point = strings.ReplaceAll(text, ",", "")
	}
	if !strings.Contains(text, ".") || groupedByPoint.MatchString(text) {
		comma = strings.Replace(strings.ReplaceAll(text, ".", ""), ",", ".", 1)
	}
	return point, comma
}

// parseWhole reads a count. A count must be whole, which usually rules out one of the two readings.
func parseWhole(text string, separator byte) (int64, error) {
	if !strings.Contains(text, ",") && (separator == ',' || !strings.Contains(text, ".")) {
		if n, err := decimal.Whole(text); err == nil {
			return n, nil
		}
	}
	point, comma := readings(text)
	byPoint, errPoint := decimal.Whole(point)
	byComma, errComma := decimal.Whole(comma)
	switch {
	case separator == ',' && point != "" && strings.Count(text, ".") < 2:
		return byPoint, errPoint // where commas separate cells, the point is the decimal mark
	case errPoint == nil && errComma == nil && byPoint != byComma:
		return 0, errAmbiguous
	case errPoint == nil || errComma != nil && point != "":
		return byPoint, errPoint
	}
	return byComma, errComma
}

// parseSeconds reads a time. Times have fractions, so a single mark is the decimal one.
func parseSeconds(text string, separator byte) (time.Duration, error) {
	const nanosecondDigits = 9
	if ns, _, err := decimal.Scaled(text, nanosecondDigits); err == nil {
		return time.Duration(ns), nil
	}
	point, comma := readings(text)
	if strings.Count(text, ",") == 1 && comma != "" {
		if point != "" && separator == ',' {
			return 0, errAmbiguous
		}
		point = comma
	}
	ns, _, err := decimal.Scaled(point, nanosecondDigits)
	return time.Duration(ns), err
}
