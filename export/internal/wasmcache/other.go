//go:build !linux && !darwin

// Package wasmcache leaves go-graphviz's cache where it is on this system.
package wasmcache

// Finish does nothing.
func Finish() {}
