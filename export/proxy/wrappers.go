package proxy

import (
	"fmt"
	"strings"

	"github.com/tracecomp/tracecomp/trace"
)

// wrapper is a C function that makes one MPI call from a few numbers.
type wrapper struct {
	name       string
	stem       string // the key of its form
	parameters []parameter
	code       string // empty if runtime.c has it
}

type parameter struct {
	name string
	// isList means that the call passes the number of a series, from which the wrapper reads a list.
	isList bool
}

const (
	finalize = "Finish"
	listed   = "_listed"
)

// form has a wrapper's parameters, of which those with [] are lists, and the arguments of its MPI call up to the communicator.
type form struct{ parameters, arguments string }

const (
	send     = "data(bytes), bytes, MPI_BYTE, peer(to), tag"
	reduce   = "data(bytes), room(r, bytes), bytes, MPI_BYTE, MPI_BOR"
	sendsOne = "data(bytes), bytes, MPI_BYTE, "
	getsOne  = "room(r, bytes), bytes, MPI_BYTE"
	sendsAll = "data(blocks(comm) * bytes), bytes, MPI_BYTE, "
	getsAll  = "room(r, blocks(comm) * bytes), bytes, MPI_BYTE"
	sendsV   = "data(to->total), to->counts, to->offsets, MPI_BYTE, "
	getsV    = "room(r, from->total), from->counts, from->offsets, MPI_BYTE"
	getsEach = "room(r, blocks(comm) * taken), taken, MPI_BYTE"
)

// forms are by the lower-case name of the blocking function.
var forms = map[string]form{
	"send": {"comm to tag bytes", send}, "ssend": {"comm to tag bytes", send},
	"bsend": {"comm to tag bytes", send}, "rsend": {"comm to tag bytes", send},
	"recv":     {"comm from tag bytes", getsOne + ", peer(from), tag"},
	"probe":    {"comm from tag", "peer(from), tag"},
	"sendrecv": {"comm to tag bytes from from_tag taken", send + ", room(r, taken), taken, MPI_BYTE, peer(from), from_tag"},

	"barrier":   {"comm", ""},
	"bcast":     {"comm root bytes", getsOne + ", peer(root)"},
	"reduce":    {"comm root bytes", reduce + ", peer(root)"},
	"allreduce": {"comm bytes", reduce}, "scan": {"comm bytes", reduce}, "exscan": {"comm bytes", reduce},
	"reduce_scatter":       {"comm to[]", "data(to->total), room(r, to->total), to->counts, MPI_BYTE, MPI_BOR"},
	"reduce_scatter_block": {"comm bytes", "data(blocks(comm) * bytes), room(r, bytes), bytes, MPI_BYTE, MPI_BOR"},
	"gather":               {"comm root bytes", sendsOne + getsAll + ", peer(root)"},
	"gatherv":              {"comm root bytes from[]", sendsOne + getsV + ", peer(root)"},
	"scatter":              {"comm root bytes", sendsAll + getsOne + ", peer(root)"},
	"scatterv":             {"comm root bytes to[]", sendsV + getsOne + ", peer(root)"},
	"allgather":            {"comm bytes", sendsOne + getsAll},
	"allgatherv":           {"comm bytes from[]", sendsOne + getsV},
	"alltoall":             {"comm bytes", sendsAll + getsAll},
	"alltoallv":            {"comm to[] from[]", sendsV + getsV},
	"alltoallw": {"comm to[] from[]", "data(to->total), to->counts, to->offsets, to->types, " +
		"room(r, from->total), from->counts, from->offsets, from->types"},

	"neighbor_allgather":  {"comm bytes taken", sendsOne + getsEach},
	"neighbor_allgatherv": {"comm bytes from[]", sendsOne + getsV},
	"neighbor_alltoall":   {"comm bytes", sendsAll + getsAll},
	"neighbor_alltoallv":  {"comm to[] from[]", sendsV + getsV},
	"neighbor_alltoallw": {"comm to[] from[]", "data(to->total), to->counts, to->addresses, to->types, " +
		"room(r, from->total), from->counts, from->addresses, from->types"},
}

// written has the parameters of the wrappers in runtime.c.
var written = map[string]string{
	"Wait": "r", "Waitall": "first count", "Waitall" + listed: "list[]",
	"Request_free": "first count", "Request_free" + listed: "list[]",
	"Comm_create": "comm ranges[]", "Intercomm_create": "comm ranges[] leader", "Graph_create": "comm ranges[] from[] to[]",
	"Comm_free": "comm", finalize: "",
}

func parseParameters(text string) (parameters []parameter) {
	for word := range strings.FieldsSeq(text) {
		name, isList := strings.CutSuffix(word, "[]")
		parameters = append(parameters, parameter{name, isList})
	}
	return parameters
}

func newWrapper(name string) *wrapper {
	if parameters, isWritten := written[name]; isWritten {
		return &wrapper{name: name, parameters: parseParameters(parameters)}
	}
	f, w := trace.Lookup(name), &wrapper{name: name, stem: strings.ToLower(name)}
	request, last := "BLOCKING", ""
	if f.NonBlocking {
		w.stem, request, last = w.stem[1:], "r", ", &requests[r]"
	} else if f.PointToPoint() && f.Class != trace.ClassSend {
		last = ", MPI_STATUS_IGNORE"
	}
	form := forms[w.stem]
	if w.parameters = parseParameters(form.parameters); f.NonBlocking {
		w.parameters = append(w.parameters, parameter{name: "r"})
	}
	var declared []string
	var lists string
	for _, p := range w.parameters {
		if !p.isList {
			declared = append(declared, "int "+p.name)
			continue
		}
		declared = append(declared, "int "+p.name+"_series")
		lists += fmt.Sprintf("    struct list *%s = read_list(&lists[%s].%[1]s, %[1]s_series);\n", p.name, request)
	}
	arguments := strings.TrimPrefix(strings.ReplaceAll(form.arguments, "room(r,", "room("+request+",")+", comms[comm]"+last, ", ")
	w.code = fmt.Sprintf("static void %s(%s) {\n%s%s}\n", name, strings.Join(declared, ", "), lists, wrap("    ", "        ", f.Name+"("+arguments+");"))
	return w
}
