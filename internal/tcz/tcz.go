// Package tcz reads and writes the archive, whose layout is in docs/internals/archive.md. Package archive is its public face.
package tcz

import "errors"

// Signature is the first bytes of an archive of any version.
const Signature = "\x89TCZ\r\n\x1a\n"

// lastVersion is the one that is written. Every earlier one is read.
const lastVersion = 3

// The reasons for which an archive is refused.
var (
	ErrDamaged = errors.New("the archive is damaged")
	ErrVersion = errors.New("the archive is of a later version")
)
