package record

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/trace"
)

var (
	// mayWait matches the functions of ClassLocal in which a rank can hang.
	mayWait = regexp.MustCompile(`^(Buffer_detach|File_(open|close|sync|set_view|set_size|preallocate|seek_shared|read.*|write.*)|` +
		`Win_(allocate.*|create|create_dynamic|free|fence|start|complete|wait|(un)?lock.*|flush.*))$`)
	sinceMPI4 = regexp.MustCompile(`^(Isendrecv.*|Psend_init|Precv_init|Comm_idup_with_info|.*_from_groups?)$`)
)

// wrapper is what the C library is told about one function.
type wrapper struct {
	trace.Function
	stem      string
	arguments []string
	handler   string
	share     string // of a collective
	mpi4      bool
}

// wrappers returns the C source that exports the recorded functions of trace's table.
func wrappers() string {
	known := argumentsByStem()
	var source strings.Builder
	for f := range trace.Functions() {
		if w, recorded := plan(f, known); recorded {
			w.write(&source)
		}
	}
	return source.String()
}

func plan(f trace.Function, known map[string][]string) (w wrapper, recorded bool) {
	w = wrapper{Function: f, stem: strings.TrimPrefix(f.Name, "MPI_")}
	w.arguments, w.mpi4 = slices.Clone(known[w.stem]), sinceMPI4.MatchString(w.stem)
	blocking, persistent := strings.CutSuffix(w.stem, "_init")
	if f.Class == trace.ClassCollective && f.NonBlocking {
		blocking = strings.TrimPrefix(trace.Lookup(w.stem[1:]).Name, "MPI_")
	}
	if trace.Lookup(blocking).Class == trace.ClassCollective {
		w.arguments, w.share, w.mpi4 = slices.Clone(known[blocking]), shareOf(blocking), persistent
		if persistent {
			w.arguments = append(w.arguments, "_") // an MPI_Info
		}
	}
	if w.share != "" && blocking != w.stem || strings.HasPrefix(w.stem, "Comm_idup") {
		w.arguments = append(w.arguments, "request")
	}
	w.handler = w.chooseHandler(persistent)
	return w, f.Class != trace.ClassLocal || w.arguments != nil || w.stem == "Abort" || mayWait.MatchString(w.stem)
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

func (w *wrapper) chooseHandler(persistent bool) string {
	switch {
	case w.Class == trace.ClassInit:
		return "NULL" // it runs before there is a recording
	case w.Class == trace.ClassFinalize, w.stem == "Abort", w.stem == "Cancel":
		return "record_" + strings.ToLower(w.stem)
	case w.Class == trace.ClassProbe:
		return "record_probe"
	case w.has("message"):
		return "record_matched_receive"
	case w.Class == trace.ClassComplete:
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

func (w *wrapper) write(source *strings.Builder) {
	fields := fmt.Sprintf(".name = %q, .name_length = %d, .record = %s, .waits = %t",
		w.Name, len(w.Name), w.handler, !w.NonBlocking && !w.has("request"))
	if w.share != "" {
		fields += ", .share = " + w.share
	}
	for i, argument := range w.arguments {
		if strings.HasPrefix(argument, "count") || strings.HasPrefix(argument, "type") {
			argument = "data." + argument
		}
		if argument != "_" {
			fields += fmt.Sprintf(", .at.%s = %d", argument, i+1)
		}
	}
	export := func(mpi4 bool, suffix, more string, fortranSuffixes ...string) {
		if mpi4 {
			source.WriteString("#if MPI_VERSION >= 4\n")
			defer source.WriteString("#endif\n")
		}
		fmt.Fprintf(source, "C_FUNCTION(%s%s, %s%s)\n", w.stem, suffix, fields, more)
		for _, suffix := range fortranSuffixes {
			fmt.Fprintf(source, "FORTRAN_SYMBOL(%s%s)\n", strings.ToLower(w.Name), suffix)
		}
	}
	if w.has("partitions") {
		fields += ", .large = true"
	}
	export(w.mpi4, "", "", "_", "__", "_f08_", "_f08ts_")
	if !w.has("partitions") && (w.has("count") || w.has("counts") || w.handler == "record_matched_receive") {
		export(true, "_c", ", .large = true", "_f08ts_large_")
	}
}
