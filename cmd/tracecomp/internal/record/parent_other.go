//go:build !linux

package record

import "syscall"

func endWithParent() *syscall.SysProcAttr { return nil }
