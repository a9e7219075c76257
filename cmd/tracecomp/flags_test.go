package main

import (
	"fmt"
	"testing"
)

func TestWindows(t *testing.T) {
	for text, want := range map[string]string{"1.5:2": "1.5s 2s", "100ms:": "100ms 0s", ":1e-3": "0s 1ms", "1766000000.000000001:": "490555h33m20.000000001s 0s"} {
		if from, until, err := parseWindow(text); fmt.Sprint(from, until) != want || err != nil {
			t.Errorf("%s is %v to %v, %v", text, from, until, err)
		}
	}
	if _, _, err := parseWindow("-1:0"); err == nil {
		t.Error("a window that ends at 0 has no end")
	}
	for text, want := range map[string]passRange{"3:5": {3, 5}, "121-140": {121, 140}, "7": {7, 7}, "7:": {7, 0}, ":7": {1, 7}, "5:3": {}, "-1": {}, ":": {}, "1:0": {}} {
		if got, err := parsePasses(text); got != want || (err == nil) != (want.first > 0) {
			t.Errorf("%s is %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{"MPI_Barrier:3:4": "{MPI_Barrier 3 4}", "ns::step:2:": "{ns::step 2 0}"} {
		if got, err := parseBetween(text); fmt.Sprint(got) != want || err != nil {
			t.Errorf("%s is %v, %v", text, got, err)
		}
	}
}

func FuzzWindows(f *testing.F) {
	for _, seed := range []string{"1:2", "a::b:1:2", "::", "NaN:Inf", "x:0:1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if from, until, err := parseWindow(text); err == nil && until != 0 && until <= from {
			t.Errorf("%q is the empty window %v to %v", text, from, until)
		}
		if p, err := parsePasses(text); err == nil && (p.first < 1 || p.last != 0 && p.last < p.first) {
			t.Errorf("%q is %+v", text, p)
		}
		if b, err := parseBetween(text); err == nil && (b.Marker == "" || b.First < 1 || b.Last != 0 && b.Last < b.First) {
			t.Errorf("%q is %+v", text, b)
		}
	})
}
