package annex

// Cut is what matching needs to know of a rank's events that were not stored.
// Positions count the events of the rank's whole run.
type Cut struct {
	Before Tally   `json:"before"`
	After  Tally   `json:"after"`
	Ghosts []Ghost `json:"ghosts,omitempty"` // ordered by position
	// Origins maps a stored completion to its starting event, where that was not stored.
	Origins map[int]int `json:"origins,omitempty"`
	// Unread means that Ghosts is unknown: any message with this rank is taken to match.
	Unread bool `json:"unread,omitempty"`
}

// Tally counts events, and their vertices by default and with every call as one.
type Tally struct {
	Events      int `json:"events"`
	Vertices    int `json:"vertices"`
	AllVertices int `json:"all_vertices"`
}

// Add counts other in.
func (t *Tally) Add(other Tally) {
	t.Events += other.Events
	t.Vertices += other.Vertices
	t.AllVertices += other.AllVertices
}

// Role says what a Ghost stands for.
type Role uint8

// The roles. The values are stored in trace.json.
const (
	Sends Role = iota
	Receives
	Collectives
)

// Ghost stands for Count alike operations that were not stored. A receive has
// the position of its post. A ghost at the position of a stored send or post
// tells how it ended: with Count 0 it was cancelled.
type Ghost struct {
	Position int    `json:"at"`
	Role     Role   `json:"role"`
	Peer     int    `json:"peer"`
	Tag      int    `json:"tag"`
	Comm     string `json:"comm,omitempty"`
	Count    int    `json:"count"`
}
