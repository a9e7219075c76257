//go:build mpi

package main

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/tracecomp/tracecomp/internal/codec"
)

type settings struct {
	threshold int
	bound     float64 // 0 for the default
	quiet     bool
}

func readSettings(getenv func(string) string) (s settings, err error) {
	mode, quiet := cmp.Or(getenv("COMPRESSION_MODE"), "1"), getenv("COMPRESSION_QUIET")
	threshold := cmp.Or(getenv("COMPRESSION_THRESHOLD"), strconv.Itoa(codec.DefaultThreshold))
	if mode != "1" && mode != "2" {
		return s, fmt.Errorf("COMPRESSION_MODE is %q, and must be 1 or 2", mode)
	}
	s.threshold, err = strconv.Atoi(threshold)
	if err != nil || s.threshold < 0 {
		return s, fmt.Errorf("COMPRESSION_THRESHOLD is %q, and must be a number of floats", threshold)
	}
	if bound := getenv("COMPRESSION_BOUND"); bound != "" {
		s.bound, err = strconv.ParseFloat(bound, 64)
		if err != nil || !codec.ValidBound(s.bound) {
			return s, fmt.Errorf("COMPRESSION_BOUND is %q, and must be a positive number", bound)
		}
	}
	if mode == "2" || s.threshold == 0 {
		s.threshold = 1
	}
	s.quiet = quiet != "" && quiet != "0"
	return s, nil
}
