//go:build !amd64 || purego

package column

func widenFast([]Row, *Row, *Row) int { return 0 }

func storeFast([]byte, []Row, int, int64, int) int { return 0 }
