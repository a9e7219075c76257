package decimal

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// The ways in which a number can be wrong.
var (
	ErrSyntax   = errors.New("is not a number")
	ErrFraction = errors.New("is not a whole number")
	ErrRange    = errors.New("is too large")
)

// MaxDigits is the number of digits that cannot overflow an int64.
const MaxDigits = 18

// Digits reads the digits at text[at:], and returns their value and where they
// end. The value is only right for up to MaxDigits of them.
func Digits(text []byte, at int) (value int64, end int) {
	for ; at < len(text); at++ {
		digit := text[at] - '0'
		if digit > 9 {
			break
		}
		value = value*10 + int64(digit)
	}
	return value, at
}

// Pow10 holds the powers of ten that fit an int64.
var Pow10 = [MaxDigits + 1]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// Whole reads a whole number in any spelling, such as 3, 3.0 or 1e+06, without losing a digit.
func Whole(text string) (int64, error) {
	value, exact, err := Scaled(text, 0)
	if err == nil && !exact {
		err = ErrFraction
	}
	return value, err
}

// Scaled returns the number in text times ten to the power of shift, rounded
// half away from zero, and whether it needed no rounding. A float64 would lose
// the nanoseconds of a Unix time.
func Scaled(text string, shift int) (value int64, exact bool, err error) {
	sign := int64(1)
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		sign, text = -1, rest
	} else {
		text = strings.TrimPrefix(text, "+")
	}
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		exponent, err := strconv.ParseInt(text[at+1:], 10, 16)
		if err != nil {
			return 0, false, ErrSyntax
		}
		text, shift = text[:at], shift+int(exponent)
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if whole == "" && fraction == "" {
		return 0, false, ErrSyntax
	}
	kept, seen, carry := len(whole)+shift, 0, int64(0)
	exact = true
	for _, part := range [2]string{whole, fraction} {
		for i := range len(part) {
			digit := int64(part[i] - '0')
			switch {
			case digit > 9:
				return 0, false, ErrSyntax
			case seen < kept && value > (math.MaxInt64-digit)/10:
				err = ErrRange
			case seen < kept:
				value = value*10 + digit
			case seen == kept && digit >= 5:
				carry, exact = 1, false
			case digit != 0:
				exact = false
			}
			seen++
		}
	}
	for ; seen < kept && value != 0 && err == nil; seen++ {
		if value > math.MaxInt64/10 {
			err = ErrRange
		}
		value *= 10
	}
	if err != nil || value > math.MaxInt64-carry {
		return 0, false, ErrRange
	}
	return sign * (value + carry), exact, nil
}

// Float reads a number as strconv.ParseFloat does.
func Float(text []byte) (float64, error) {
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return 0, ErrSyntax
	}
	return value, nil
}
