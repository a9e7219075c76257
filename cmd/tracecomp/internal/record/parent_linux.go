package record

import "syscall"

// endWithParent keeps a job from running on after kill -9 of this process.
func endWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} }
