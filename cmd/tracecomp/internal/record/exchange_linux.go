package record

import "golang.org/x/sys/unix"

// exchange gives each of two files the other's name, in one step if the file system can.
func exchange(a, b string) error {
	if unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE) == nil {
		return nil
	}
	return exchangeInSteps(a, b)
}
