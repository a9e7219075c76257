package decimal

import (
	"math"
	"math/big"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

func TestAppendIntIsStrconvs(t *testing.T) {
	check := func(n int64) {
		if got := string(AppendInt([]byte("x"), n)); got != "x"+strconv.FormatInt(n, 10) {
			t.Fatalf("%d is written %s", n, got)
		}
	}
	for n := int64(-20); n < 10_000; n++ {
		check(n)
		check(n*10_000 + 9999 - n)
	}
	for _, power := range Pow10 {
		check(power - 1)
		check(power)
	}
}

func TestWrittenNumbersReadBack(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		ns := rapid.Int64Range(math.MinInt64+1, math.MaxInt64).Draw(t, "nanoseconds")
		if got, exact, err := Scaled(string(AppendSeconds(nil, time.Duration(ns))), 9); got != ns || !exact || err != nil {
			t.Fatalf("got %d, %v, %v", got, exact, err)
		}
		for _, value := range []float64{float64(ns) / 1e9, rapid.Float64().Draw(t, "value")} {
			if got, err := strconv.ParseFloat(string(AppendFloat(nil, value)), 64); got != value || err != nil {
				t.Fatalf("%v is written %s", value, AppendFloat(nil, value))
			}
		}
	})
}

func FuzzNumbers(f *testing.F) {
	for _, seed := range []string{"3", "3.0", "1e+06", "-2.5", "9007199254740993", "9223372036854775808", "0.000013700", ".5e1", "1_0", "12345678", "123456789", "12:4", "1.5\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, errWant := strconv.ParseFloat(text, 64)
		const start = WordSize
		padded, end := []byte("1234567>"+text+"<"), start+len(text)
		if got, ok := PlainFloat(padded, start, end); ok && (errWant != nil || got != want) {
			t.Fatalf("PlainFloat gives %v; strconv %v, %v", got, want, errWant)
		}
		if whole, errWhole := strconv.ParseUint(text, 10, 64); len(text) >= 1 && len(text) <= WordSize {
			if got, ok := Value(Word(padded, end, len(text))); ok != (errWhole == nil) || ok && got != int64(whole) {
				t.Fatalf("Value gives %v, %v; strconv %v, %v", got, ok, whole, errWhole)
			}
		}
		if got, err := Whole(text); err == nil {
			if exact, ok := new(big.Rat).SetString(text); !ok || exact.Cmp(big.NewRat(got, 1)) != 0 {
				t.Fatalf("Whole gives %d; math/big %v", got, exact)
			}
		}
	})
}
