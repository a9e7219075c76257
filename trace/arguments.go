package trace

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Arguments is what a tracer knows of a call beyond its envelope. Each field may be empty.
// An Event holds it as the text that String returns.
type Arguments struct {
	// Type is the type signature of the data: a basic type such as "double", or for a mixed
	// derived type the bytes of each basic type in one element, such as "int:8+double:16".
	Type string
	// Op is the operator of a reduction or an accumulation, such as "sum". All that a program defines are "user".
	Op string
	// Mode is "shared" or "exclusive" for a lock, and "nosucceed" for a fence that opens no epoch.
	Mode string
	// Error is the class of the error that the call returned, such as "truncate" for MPI_ERR_TRUNCATE.
	Error string
	// Made names the communicator, window or file that the call made.
	Made string
	// Group is the world ranks in the group of MPI_Win_post, MPI_Win_start or MPI_Comm_create_group.
	Group RankSet
	// To and From are the partners of a neighbourhood collective, without MPI_PROC_NULL.
	To, From []Partner
}

// Partner is a world rank, and the bytes that one call sends to it or receives from it.
type Partner struct {
	Rank  int
	Bytes int64
}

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
	add("type", a.Type)
	add("op", a.Op)
	add("mode", a.Mode)
	add("group", strings.ReplaceAll(a.Group.String(), ",", "/"))
	add("to", spellPartners(a.To))
	add("from", spellPartners(a.From))
	add("made", a.Made)
	add("error", a.Error)
	return strings.Join(words, " ")
}

func spellPartners(partners []Partner) string {
	items := make([]string, len(partners))
	for i, p := range partners {
		items[i] = fmt.Sprintf("%d:%d", p.Rank, p.Bytes)
	}
	return strings.Join(items, "/")
}

// ParseArguments reads words of the form key=value, with spaces between them. It ignores keys that it does not know.
func ParseArguments(text string) (Arguments, error) {
	var a Arguments
	for word := range strings.SplitSeq(text, " ") {
		key, value, found := strings.Cut(word, "=")
		if !found && word != "" {
			return Arguments{}, fmt.Errorf("the argument %.40q is not of the form key=value", word)
		}
		if err := a.set(key, unescaper.Replace(value)); err != nil {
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

func parsePartners(text string) ([]Partner, error) {
	var partners []Partner
	for item := range strings.SplitSeq(text, "/") {
		rankText, bytesText, _ := strings.Cut(item, ":")
		rank, errRank := strconv.Atoi(rankText)
		bytes, errBytes := strconv.ParseInt(bytesText, 10, 64)
		if cmp.Or(errRank, errBytes, checkRank("rank", rank)) != nil || bytes < 0 {
			return nil, fmt.Errorf("%.40q is not a rank and its bytes, such as 3:64", item)
		}
		partners = append(partners, Partner{rank, bytes})
	}
	return partners, nil
}

// parsedArguments is what a Builder derives from each distinct text.
type parsedArguments struct {
	Arguments
	err error
}

func parseOnce(text string) parsedArguments {
	a, err := ParseArguments(text)
	return parsedArguments{a, err}
}
