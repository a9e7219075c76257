// Package mpi is a reference MPI runtime: it runs ranks as goroutines, moves
// their data, and traces what they do.
//
// [Run] needs nothing installed. Its time is virtual and its ranks take turns,
// so one seed gives one trace. Ranks may therefore wait for each other only
// through this package, never on a channel or lock. [Cluster.Run] runs the
// same program over a real MPI.
//
// Buffers are slices of any type that holds no pointers. As under MPI's
// default error handler, a call returns no error: a misuse, a truncated
// message or a deadlock unwinds every rank, and Run returns the reason. A
// [Comm] and its requests belong to the goroutine of their rank.
package mpi
