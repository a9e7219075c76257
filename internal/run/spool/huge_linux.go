package spool

import "golang.org/x/sys/unix"

// adviseHuge asks for the processor's large pages. Without them all works as well, only slower.
func adviseHuge(memory []byte) {
	const hugePage = 2 << 20
	if len(memory) >= hugePage {
		_ = unix.Madvise(memory, unix.MADV_HUGEPAGE)
	}
}
