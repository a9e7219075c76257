// Package archive stores a trace in a .tcz file, which keeps every event and
// field, and times to the nanosecond.
//
// Package ingest reads an archive like any other trace. The layout is
// described in docs/archive.md.
package archive

import "errors"

// Signature is the first bytes of an archive of any version.
const Signature = "\x89TCZ\r\n\x1a\n"

// lastVersion is the one that is written. Every earlier one is read.
const lastVersion = 3

// The reasons for which an archive is refused. Errors wrap them.
var (
	ErrDamaged = errors.New("the archive is damaged")
	ErrVersion = errors.New("the archive is of a later version")
)

// Option changes what an archive holds.
type Option func(*options)

type options struct{ dropTimes bool }

// DropTimes keeps all but the events' Start and End, and the run's date. A regular
// program then takes almost no more room for a long run than for a short one.
func DropTimes() Option { return func(o *options) { o.dropTimes = true } }
