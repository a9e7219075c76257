package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tracecomp/tracecomp/analyze"
)

// readIgnore returns the rules of --ignore, and then those in the files of --ignore-file.
func readIgnore(cmd *cobra.Command, texts, paths []string) ([]analyze.Ignore, error) {
	var rules []analyze.Ignore
	for _, text := range texts {
		rule, err := analyze.ParseIgnore(text)
		if err != nil {
			return nil, usageError(cmd, "--ignore: %v", err)
		}
		rules = append(rules, rule)
	}
	for _, path := range paths {
		inFile, err := readIgnoreFile(path)
		if err != nil {
			return nil, err
		}
		rules = append(rules, inFile...)
	}
	return rules, nil
}

// readIgnoreFile reads a rule from each line. A # at the start of a line or after a space begins a comment.
func readIgnoreFile(path string) (rules []analyze.Ignore, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	const mostBytes = 1 << 20
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), mostBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > mostBytes {
		return nil, fmt.Errorf("%s: a file of rules may have at most 1 MiB", path)
	}
	plain := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", " ").Replace(string(content))
	for i, line := range strings.Split(plain, "\n") {
		text, _, _ := strings.Cut(" "+line, " #")
		if strings.TrimSpace(text) == "" {
			continue
		}
		rule, err := analyze.ParseIgnore(text)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func countIgnored(r *analyze.Report) (total int) {
	for _, rule := range r.Ignored {
		total += rule.Count
	}
	return total
}
