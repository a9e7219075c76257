package trace

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Arguments is what a tracer knows of a call beyond its envelope. Each field may be empty.
// An Event holds it as the text that String returns.
type Arguments struct {
	// Type is the type signature of the data: a basic type such as "double", or for a mixed
	// derived type the bytes of each basic type in one element, such as "int:8+double:16".
	Type string
	// OtherType and OtherBytes are the type signature and the size of one block on the call's other side: what a
	// collective receives, what the root of a scatter sends, or the origin's buffer of a one-sided call.
	// HasOtherBytes tells a size of 0 from an unknown one.
	OtherType     string
	OtherBytes    int64
	HasOtherBytes bool
	// Empty means that the rank's share of a collective is known to have no bytes.
	Empty bool
	// Op is the operator of a reduction or an accumulation, such as "sum". All that a program defines are "user".
	Op string
	// Mode is "shared" or "exclusive" for a lock. For a fence it is "noprecede" if that ends no epoch,
	// "nosucceed" if it opens none, or both with a + between them.
	Mode string
	// Error is the class of the error that the call returned, such as "truncate" for MPI_ERR_TRUNCATE.
	Error string
	// Made names the communicator, window or file that the call made.
	Made string
	// Group is the world ranks in the group of MPI_Win_post, MPI_Win_start or MPI_Comm_create_group.
	Group RankSet
	// Persistent is the blocking form of a persistent collective or ready send, such as "MPI_Alltoallv". See Rank.Operation.
	Persistent string
	// To and From are the blocks that a collective sends and receives, where its arguments give each partner's.
	// An alltoallv or alltoallw has both, an allgatherv and the root of a gatherv have From, and the root of a
	// scatterv has To. For MPI_Reduce_scatter, To is each member's block of the result. These leave out empty blocks.
	// A neighbourhood collective lists every neighbour but MPI_PROC_NULL, in the order of its blocks.
	To, From Partners
}

// HasMode reports whether Mode is or includes a word.
func (a Arguments) HasMode(mode string) bool {
	return slices.Contains(strings.Split(a.Mode, "+"), mode)
}

const emptyShare = "empty"

var (
	escaper   = strings.NewReplacer("%", "%25", " ", "%20")
	unescaper = strings.NewReplacer("%25", "%", "%20", " ")
)

// String returns the arguments as ParseArguments reads them, such as "type=double to=1:64/3:64".
func (a Arguments) String() string {
	var words []string
	add := func(key, value string) {
		if value != "" {
			words = append(words, key+"="+escaper.Replace(value))
		}
	}
	add("persistent", a.Persistent)
	add("type", a.Type)
	if a.Empty {
		add("share", emptyShare)
	}
	add("other_type", a.OtherType)
	if a.HasOtherBytes {
		add("other_bytes", strconv.FormatInt(a.OtherBytes, 10))
	}
	add("op", a.Op)
	add("mode", a.Mode)
	add("group", strings.ReplaceAll(a.Group.String(), ",", "/"))
	add("to", a.To.String())
	add("from", a.From.String())
	add("made", a.Made)
	add("error", a.Error)
	return strings.Join(words, " ")
}

// ParseArguments reads words of the form key=value, with spaces between them. It ignores keys that it does not know.
func ParseArguments(text string) (Arguments, error) {
	var a Arguments
	for word := range strings.SplitSeq(text, " ") {
		key, value, found := strings.Cut(word, "=")
		if !found && word != "" {
			return Arguments{}, fmt.Errorf("the argument %.40q is not of the form key=value", word)
		}
		if strings.Contains(value, "%") {
			value = unescaper.Replace(value)
		}
		if err := a.set(key, value); err != nil {
			return Arguments{}, fmt.Errorf("the argument %s: %w", key, err)
		}
	}
	return a, nil
}

func (a *Arguments) set(key, value string) (err error) {
	if value == "" {
		return nil
	}
	switch key {
	case "type":
		a.Type = value
	case "other_type":
		a.OtherType = value
	case "other_bytes":
		a.HasOtherBytes = true
		if a.OtherBytes, err = strconv.ParseInt(value, 10, 64); err != nil || a.OtherBytes < 0 {
			err = fmt.Errorf("%.40q is not a number of bytes", value)
		}
	case "share":
		a.Empty = value == emptyShare
	case "persistent":
		a.Persistent = value
	case "op":
		a.Op = value
	case "mode":
		a.Mode = value
	case "error":
		a.Error = value
	case "made":
		a.Made = value
	case "group":
		a.Group, err = ParseRankSet(strings.ReplaceAll(value, "/", ","))
	case "to":
		a.To, err = parsePartners(value)
	case "from":
		a.From, err = parsePartners(value)
	}
	return err
}

// parsedArguments is what a Builder derives from each distinct text.
type parsedArguments struct {
	Arguments
	persistent *Function // nil unless Persistent is a collective or a ready send
	err        error
}

func parseOnce(text string) parsedArguments {
	a, err := ParseArguments(text)
	parsed := parsedArguments{Arguments: a, err: err}
	if f := Lookup(a.Persistent); f.Class == ClassCollective || f.Ready {
		parsed.persistent = &f
	}
	return parsed
}
