//go:build !linux

package spool

func adviseHuge([]byte) {}
