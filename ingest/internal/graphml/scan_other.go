//go:build !amd64 || purego

package graphml

func (t *pattern) scanVectors([]byte, int, []extent) int { return 0 }
