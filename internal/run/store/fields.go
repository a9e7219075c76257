package store

// The stored fields of an event. An absent value is stored as zero.
const (
	FieldFlags = iota
	FieldFunction
	FieldPeer // less trace.NoPeer
	FieldTag
	FieldComm
	FieldBytes
	FieldRequest
	FieldOrigin // the distance back to the event that started the request
	FieldStart
	FieldDuration
	FieldSite
	FieldThread
	FieldRepeat // less one
	FieldArguments
	FieldCapacity
	FieldOffset
)

// The layout of FieldFlags. The usual flags fit in its first byte.
const (
	KindMask      = 0b111
	ContinuesFlag = 1 << 3
	VertexFlag    = 1 << 4
	WildcardShift = 5
	StatusShift   = 7
	StatusMask    = 0b111 << StatusShift
	// EnteredShift leads to the number of the event's Entered, which most traces lack.
	// A field of its own would widen every row past two cache lines.
	EnteredShift = 16
)
