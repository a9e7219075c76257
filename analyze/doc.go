// Package analyze answers questions about runs: what one did (Summarize), where its time
// goes (Profile), what is wrong with it (Check), and where two of them part (Diff).
package analyze
