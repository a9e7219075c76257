package record

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/trace"
)

// fortranSuffixes follow a function's name in lower case, as the compilers and bindings spell it.
// largeSuffixes are those of the forms with large counts.
var (
	fortranSuffixes = []string{"", "_", "__", "_f08_", "_f08ts_"}
	largeSuffixes   = []string{"_f08_large_", "_f08ts_large_", "_c_f08_", "_c_f08ts_"}
)

// wrapperIncludes declare the handlers, and the macros that export them.
const wrapperIncludes = `#include "callbacks.h"
#include "completions.h"
#include "entry.h"
#include "leaks.h"
#include "lifetime.h"
#include "pmpi.h"
#include "probes.h"
#include "transfers.h"
`

// wrapper is what the C library is told about one function.
type wrapper struct {
	trace.Function
	stem      string
	arguments []string
	handler   string
	share     string // of a collective
}

// wrappers returns the C source that exports the recorded functions of trace's table, if an MPI defines them.
// Its header is no guide: that of Open MPI 5 says 3.1, and the library has much of MPI 4.
func wrappers(defines func(symbol string) bool) string {
	known := argumentsByStem()
	var source strings.Builder
	for f := range trace.Functions() {
		if w, recorded := plan(f, known); recorded && defines(f.Name) {
			w.write(&source, defines(f.Name+"_c"))
		}
	}
	return source.String()
}

func plan(f trace.Function, known map[string][]string) (w wrapper, recorded bool) {
	w = wrapper{Function: f, stem: strings.TrimPrefix(f.Name, "MPI_")}
	w.arguments = slices.Clone(known[w.stem])
	blocking, persistent := strings.CutSuffix(w.stem, "_init")
	if f.Class == trace.ClassCollective && f.NonBlocking {
		blocking = strings.TrimPrefix(trace.Lookup(w.stem[1:]).Name, "MPI_")
	}
	if trace.Lookup(blocking).Class == trace.ClassCollective {
		w.arguments, w.share = slices.Clone(known[blocking]), shareOf(blocking)
		if persistent {
			w.arguments = append(w.arguments, "_") // an MPI_Info
		}
	}
	if w.share != "" && blocking != w.stem || strings.HasPrefix(w.stem, "Comm_idup") {
		w.arguments = append(w.arguments, "request")
	}
	w.handler = w.chooseHandler(persistent)
	return w, f.Class != trace.ClassLocal || w.arguments != nil
}

func shareOf(collective string) string {
	switch {
	case strings.HasPrefix(collective, "Reduce_scatter"):
		return "BLOCK_A_MEMBER"
	case strings.HasPrefix(collective, "Alltoall"):
		return "BLOCK_A_PEER"
	case strings.HasPrefix(collective, "Neighbor_alltoall"):
		return "BLOCK_A_NEIGHBOUR"
	}
	return "ONE_BLOCK"
}

func (w *wrapper) has(argument string) bool { return slices.Contains(w.arguments, argument) }

// isPassive reports whether the call needs no site, and so no Fortran symbols.
func (w *wrapper) isPassive() bool {
	return w.handler == "relay_callbacks" || w.handler == "forget_handle"
}

func (w *wrapper) chooseHandler(persistent bool) string {
	switch {
	case w.Class == trace.ClassInit:
		return "NULL" // it runs before there is a recording
	case w.Class == trace.ClassFinalize, w.stem == "Abort", w.stem == "Cancel":
		return "record_" + strings.ToLower(w.stem)
	case w.has("callback"):
		return "relay_callbacks"
	case w.has("group_handle"), w.has("datatype_handle"), w.has("op_handle"):
		if strings.HasSuffix(w.stem, "_free") {
			return "forget_handle"
		}
		return "follow_handle"
	case w.Class == trace.ClassProbe:
		return "record_probe"
	case w.has("message"):
		return "record_matched_receive"
	case w.has("old_window"), w.has("old_file"):
		return "record_closing"
	case strings.HasPrefix(w.stem, "File_read") && strings.HasSuffix(w.stem, "_end"):
		return "record_split_end"
	case w.stem == "Win_test":
		return "record_window_test"
	case w.Class == trace.ClassComplete, w.Peeks:
		return "record_completion"
	case w.Class == trace.ClassStart:
		return "record_start"
	case w.Class == trace.ClassFree:
		return "record_free"
	case persistent:
		return "record_persistent"
	case w.has("request"):
		return "record_nonblocking"
	}
	return "record_blocking"
}

// fields returns the initialiser of the function's struct in C.
func (w *wrapper) fields() string {
	fields := fmt.Sprintf(".name = %q, .record = %s", w.Name, w.handler)
	add := func(field string, holds bool) {
		if holds {
			fields += ", ." + field + " = true"
		}
	}
	usesSharedPointer := strings.Contains(w.stem, "_shared") || strings.Contains(w.stem, "_ordered")
	add("waits", !w.NonBlocking && !w.Peeks && !w.has("request"))
	add("large", w.has("partitions"))
	add("peeks", w.Peeks)
	add("neighbours", strings.Contains(strings.ToLower(w.stem), "neighbor_"))
	add("scatters", w.share != "" && strings.HasSuffix(strings.TrimSuffix(w.stem, "_init"), "catterv"))
	add("reads_file", w.On == trace.ObjectFile && w.Reads)
	add("own_pointer", w.has("file") && w.has("count") && !w.has("offset") && !usesSharedPointer)
	if blocking, persistent := strings.CutSuffix(w.Name, "_init"); persistent && (w.share != "" || w.Ready) {
		fields += fmt.Sprintf(", .persistent = %q", trace.Arguments{Persistent: blocking})
	}
	add("is_passive", w.isPassive())
	if w.has("callback") {
		fields += fmt.Sprintf(", .callbacks = %d", strings.Count(strings.Join(w.arguments, " "), "callback"))
	}
	if w.share != "" {
		fields += ", .share = " + w.share
	}
	for i, argument := range w.arguments {
		if strings.HasPrefix(argument, "count") || strings.HasPrefix(argument, "type") {
			argument = "data." + argument
		}
		if argument != "_" && argument != "callback" {
			fields += fmt.Sprintf(", .at.%s = %d", argument, i+1)
		}
	}
	return fields
}

func (w *wrapper) write(source *strings.Builder, hasLargeForm bool) {
	fmt.Fprintf(source, "C_FUNCTION(%s, %s)\n", w.stem, w.fields())
	if hasLargeForm {
		fmt.Fprintf(source, "C_FUNCTION(%s_c, %s, .large = true)\n", w.stem, w.fields())
	}
	if w.isPassive() {
		return
	}
	for _, symbol := range w.fortranSymbols(hasLargeForm) {
		fmt.Fprintf(source, "FORTRAN_SYMBOL(%s)\n", symbol)
	}
}

func (w *wrapper) fortranSymbols(hasLargeForm bool) (symbols []string) {
	names, suffixes := []string{w.Name}, fortranSuffixes
	if strings.HasPrefix(w.stem, "Win_allocate") {
		names = append(names, w.Name+"_cptr") // it gives the memory as a TYPE(C_PTR)
	}
	if hasLargeForm {
		suffixes = slices.Concat(suffixes, largeSuffixes)
	}
	for _, name := range names {
		symbols = append(symbols, strings.ToUpper(name), name+"_f", name+"_f08") // the last two are for BIND(C)
		for _, suffix := range suffixes {
			symbols = append(symbols, strings.ToLower(name)+suffix)
		}
	}
	return symbols
}
