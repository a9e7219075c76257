package table

// Attribute is one named value of a graph, its nodes or its edges.
type Attribute uint8

// The attributes.
const (
	ProcessID Attribute = iota
	Function
	RunLength
	IsendSeq
	RecvSeq
	EvNodes
	PeerSeq
	Level
	EventType
	LogicalTime
	WallTime
	Callstack
	Callstacks
	Label
	Bytes
	CollectiveID
	Peer
	Tag
	Ranks
	Loop
	Trips
	Vertices
	Tags
	CommRole
	Diff
	DiffOther
	Site
	Peers
	Calls
	TimeNanos
	WaitNanos
	ComputeNanos
	BlameNanos
	CriticalNanos
	Source
	LoopHolder
	Comms
	CommSize
	WorkIn

	EdgeKind
	EdgeMessages
	EdgeBytes
	EdgeCount

	GraphForm
	WorldSize
	Complete
	LoopsFrom
	MainLoop

	// AttributeCount is one more than the last attribute.
	AttributeCount
)

// Type is the type of an attribute, as GraphML spells it.
type Type string

// The types.
const (
	Int     Type = "int"
	Long    Type = "long"
	Double  Type = "double"
	String  Type = "string"
	Boolean Type = "boolean"
)

var attributes = [AttributeCount]struct {
	name string
	of   Type
}{
	ProcessID: {"process_id", Int}, Function: {"mpi_function", String}, RunLength: {"num_main_func", Int},
	IsendSeq: {"isend_seq", String}, RecvSeq: {"recv_seq", String}, EvNodes: {"ev_nodes", String},
	PeerSeq: {"peer_seq", String}, Level: {"lvl", Int}, EventType: {"event_type", String},
	LogicalTime: {"logical_time", Long}, WallTime: {"wall_time", Double}, Callstack: {"callstack", String},
	Callstacks: {"callstacks", Int},
	Label:      {"label", String}, Bytes: {"bytes", Long}, CollectiveID: {"collective_id", Long},
	Peer: {"peer", Int}, Tag: {"tag", Int}, Ranks: {"ranks", String}, Loop: {"loop", String},
	Trips: {"trips", Long}, Vertices: {"vertices", Long}, Tags: {"tags", String}, CommRole: {"comm_role", Int},
	Diff: {"diff", String}, DiffOther: {"diff_other", String},
	Site: {"site", String}, Peers: {"peers", String}, Calls: {"calls", Long},
	TimeNanos: {"time_ns", Long}, WaitNanos: {"wait_ns", Long}, ComputeNanos: {"compute_ns", Long},
	BlameNanos: {"blame_ns", Long}, CriticalNanos: {"critical_ns", Long},
	Source: {"source", String}, LoopHolder: {"loop_in", String}, Comms: {"comms", Int}, CommSize: {"comm_size", Int},
	WorkIn:    {"work_in", String},
	LoopsFrom: {"loops_from", String}, MainLoop: {"main_loop", String},
	EdgeKind: {"kind", String}, EdgeMessages: {"messages", Long}, EdgeBytes: {"bytes", Long}, EdgeCount: {"count", Long},
	GraphForm: {"form", String}, WorldSize: {"world_size", Int}, Complete: {"complete", Boolean},
}

// Name returns the attribute's name.
func (a Attribute) Name() string { return attributes[a].name }

// Type returns the attribute's type.
func (a Attribute) Type() Type { return attributes[a].of }
