package ingest_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/ingest"
)

// files is the content of a folder, by relative path.
type files map[string][]byte

func (f files) save(tb testing.TB, folder string) string {
	tb.Helper()
	for name, data := range f {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, data, 0o666); err != nil {
			tb.Fatal(err)
		}
	}
	return folder
}

// step is one call. A rank's nth step starts at n microseconds, and takes half of one.
type step struct {
	function                  string
	peer, tag, bytes, request int
	receives                  bool
	// message is the same at both ends of one, and counts from 1.
	message int
}

func (s step) isVertex() bool { return s.function != "Irecv" && (s.function != "Wait" || s.receives) }

// program is a run that every format can hold, and whose messages are known by construction.
type program struct{ ranks [][]step }

var programs = rapid.Custom(func(t *rapid.T) *program {
	p := &program{ranks: make([][]step, rapid.IntRange(2, 4).Draw(t, "ranks"))}
	anyRank, pending := rapid.IntRange(0, len(p.ranks)-1), make([][]step, len(p.ranks))
	everyone := func(s step) {
		for rank := range p.ranks {
			p.ranks[rank] = append(p.ranks[rank], s)
		}
	}
	begin := func(rank int, s step) {
		if rapid.Bool().Draw(t, "non-blocking") {
			for s.function = "I" + strings.ToLower(s.function); slices.ContainsFunc(pending[rank], func(o step) bool { return o.request == s.request }); {
				s.request++
			}
			pending[rank] = append(pending[rank], s)
		}
		p.ranks[rank] = append(p.ranks[rank], s)
	}
	// SimGrid can only name the oldest request of those with one envelope.
	wait := func(rank int, like step) {
		i := slices.IndexFunc(pending[rank], func(o step) bool {
			return o.peer == like.peer && o.tag == like.tag && (o.receives == like.receives || o.peer == rank)
		})
		s := pending[rank][i]
		s.function = "Wait"
		p.ranks[rank], pending[rank] = append(p.ranks[rank], s), slices.Delete(pending[rank], i, i+1)
	}
	everyone(step{function: "Init"})
	everyone(step{function: "Barrier"})
	for n := range rapid.IntRange(12, 40).Draw(t, "steps") {
		switch rank, choice := anyRank.Draw(t, "rank"), rapid.IntRange(0, 9).Draw(t, "choice"); {
		case choice == 9:
			everyone(step{function: "Bcast", peer: rank, bytes: 8})
		case choice == 8:
			everyone(step{function: "Barrier"})
		case choice >= 5 && len(pending[rank]) > 0:
			wait(rank, rapid.SampledFrom(pending[rank]).Draw(t, "request"))
		default:
			to, tag := anyRank.Draw(t, "to"), rapid.IntRange(0, 2).Draw(t, "tag")
			begin(rank, step{function: "Send", peer: to, tag: tag, bytes: 100 + n, message: n + 1})
			begin(to, step{function: "Recv", peer: rank, tag: tag, bytes: 100 + n, message: n + 1, receives: true})
		}
	}
	for rank := range pending {
		for len(pending[rank]) > 0 {
			wait(rank, pending[rank][len(pending[rank])-1])
		}
	}
	everyone(step{function: "Barrier"})
	everyone(step{function: "Finalize"})
	return p
})

// vertex is a call that the execution graph shows.
type vertex struct {
	step
	rank, index, partner int
}

// vertices returns them by number. The partner of one that has none is -1.
func (p *program) vertices() []vertex {
	var all []vertex
	for rank, steps := range p.ranks {
		for i, s := range steps {
			if s.isVertex() {
				all = append(all, vertex{s, rank, i, -1})
			}
		}
	}
	for i, v := range all {
		if v.message != 0 {
			all[i].partner = slices.IndexFunc(all, func(o vertex) bool { return o.message == v.message && o.receives != v.receives })
		}
	}
	return all
}

func writeCSVText(p *program) files {
	run := files{"trace.json": fmt.Appendf(nil, `{"version":1,"world_size":%d}`, len(p.ranks))}
	for rank, steps := range p.ranks {
		text := []byte("function,peer,tag,bytes,request,start,end\n")
		for i, s := range steps {
			cells := fmt.Sprintf("%d,%d,%d,", s.peer, s.tag, s.bytes)
			switch s.function {
			case "Isend", "Irecv":
				cells += fmt.Sprint(s.request)
			case "Wait":
				cells = fmt.Sprint(",,,", s.request)
			case "Init", "Barrier", "Finalize":
				cells = ",,,"
			}
			text = fmt.Appendf(text, "MPI_%s,%s,0.%06d,0.%06d5\n", s.function, cells, i, i)
		}
		run[fmt.Sprintf("rank-%d.csv", rank)] = text
	}
	return run
}

func writeArchive(p *program) files {
	var text, data bytes.Buffer
	for rank := range p.ranks {
		header, rows, _ := strings.Cut(strings.TrimSpace(string(writeCSVText(p)[fmt.Sprintf("rank-%d.csv", rank)])), "\n")
		if rank == 0 {
			text.WriteString("rank," + header + "\n")
		}
		for row := range strings.SplitSeq(rows, "\n") {
			fmt.Fprintf(&text, "%d,%s\n", rank, row)
		}
	}
	if err := archive.Write(context.Background(), &data, must(ingest.Read(context.Background(), &text, "run.csv"))); err != nil {
		panic(err)
	}
	return files{"run.tcz": data.Bytes()}
}

func writeGraphMLText(p *program) files {
	text := []byte(`<graphml><key id="p" for="node" attr.name="process_id" attr.type="int"/>
<key id="f" for="node" attr.name="mpi_function" attr.type="string"/><graph edgedefault="directed">`)
	var edges []byte
	for i, v := range p.vertices() {
		text = fmt.Appendf(text, "<node id=\"n%d\"><data key=\"p\">%d</data><data key=\"f\">MPI_%s</data></node>\n", i, v.rank, v.function)
		if v.index > 0 {
			edges = fmt.Appendf(edges, "<edge source=\"n%d\" target=\"n%d\"/>\n", i-1, i)
		}
		if v.receives {
			edges = fmt.Appendf(edges, "<edge source=\"n%d\" target=\"n%d\"/>\n", v.partner, i)
		}
	}
	return files{"run.graphml": slices.Concat(text, edges, []byte("</graph></graphml>\n"))}
}

func writeSimGridText(p *program) files {
	const typeByte = 6
	run := files{}
	for rank, steps := range p.ranks {
		name := fmt.Sprintf("trace_files/0.0_rank-%d.txt", rank+1)
		run["trace.txt"] = append(run["trace.txt"], name+"\n"...)
		for _, s := range steps {
			line := []any{rank, strings.ToLower(s.function)}
			switch {
			case s.function == "Wait" && s.receives:
				line = append(line, s.peer, rank, s.tag)
			case s.function == "Wait":
				line = append(line, rank, s.peer, s.tag)
			case s.function == "Bcast":
				line = append(line, s.bytes, s.peer, typeByte)
			case s.message != 0:
				line = append(line, s.peer, s.tag, s.bytes, typeByte)
			}
			run[name] = fmt.Appendln(run[name], line...)
		}
	}
	return run
}
