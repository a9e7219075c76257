//go:build !amd64 || purego

package graphml

func (t *pattern) scanVectors([]byte, int, []found) int { return 0 }
