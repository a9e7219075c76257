package ingest_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/trace"
)

// paraverFunctions are the labels of the tests' calls, whose values count from 1.
var paraverFunctions = strings.Fields("Init Finalize Send Recv Isend Irecv Wait Barrier Bcast Sendrecv Startall Waitall Gather Alltoall Iallreduce Reduce Scatter")

func paraverValue(function string) int { return 1 + slices.Index(paraverFunctions, function) }

func paraverLabels() []byte {
	text := []byte(`EVENT_TYPE
0 70000001 Caller at level 1
0 70000002 Caller at level 2
0 70000003 Caller at level 3
VALUES
1 Unresolved
3 __halo_M..ap_faces [__halo_MOD_swap_faces]
4 main
5 Grid::op..)(int) [Grid::operator()(int)]

EVENT_TYPE
0 80000001 Caller line at level 1
0 80000002 Caller line at level 2
VALUES
1 0 (Unresolved)
3 33 (halo_exc..ange.F90) [33 (halo_exchange.F90, app)]
4 7 (main.c)

EVENT_TYPE
9   50000001    MPI Point-to-point
VALUES
`)
	for _, function := range paraverFunctions {
		text = fmt.Appendf(text, "%d   MPI_%s\n", paraverValue(function), function)
	}
	return append(text, "0   Outside MPI\n"...)
}

// writeParaver orders the records by time, and a message by that of its send, as Extrae does.
func writeParaver(p *program) files {
	type record struct {
		time int
		text string
	}
	var records []record
	ends := map[int]string{} // the receiver's half of each message
	for rank, steps := range p.ranks {
		for i, s := range steps {
			if s.function == "Recv" || s.function == "Irecv" {
				ends[s.message] = fmt.Sprintf("1:1:%d:1:%d", rank+1, 1000*i+map[string]int{"Irecv": 500}[s.function])
			}
			if s.receives && s.isVertex() {
				ends[s.message] += fmt.Sprintf(":%d:%d:%d", 1000*i+500, s.bytes, s.tag)
			}
		}
	}
	for rank, steps := range p.ranks {
		for i, s := range steps {
			place, start, details := fmt.Sprintf("1:1:%d:1", rank+1), 1000*i, ""
			if s.function == "Barrier" || s.function == "Bcast" {
				details = fmt.Sprintf(":50100001:%d:50100004:1", s.bytes)
			}
			if s.function == "Bcast" && s.peer == rank {
				details += ":50100003:1"
			}
			records = append(records, record{start, fmt.Sprintf("2:%s:%d:50000001:%d%s\n", place, start, paraverValue(s.function), details)})
			if s.function == "Send" || s.function == "Isend" {
				records = append(records, record{start, fmt.Sprintf("3:%s:%d:%d:%s\n", place, start, start+500, ends[s.message])})
			}
			records = append(records, record{start + 500, fmt.Sprintf("2:%s:%d:50000001:0\n", place, start+500)})
		}
	}
	slices.SortStableFunc(records, func(a, b record) int { return cmp.Compare(a.time, b.time) })
	n := len(p.ranks)
	text := fmt.Appendf(nil, "#Paraver (01/01/2024 at 10:00):%d_ns:1(%d):1:%[2]d(1:1%s),1\nc:1:1:%[2]d%[4]s\n",
		records[len(records)-1].time, n, strings.Repeat(",1:1", n-1), ":1:2:3:4"[:2*n])
	for _, r := range records {
		text = append(text, r.text...)
	}
	return files{"run.prv": text, "run.pcf": paraverLabels()}
}

// paraverRun spells out lines such as "rank.thread function start end details", after a header for three ranks. It keeps other lines.
func paraverRun(lines string) files {
	text := "#Paraver (01/01/2024 at 10:00):0:1(3):1:3(2:1,1:1,1:1),4\nc:1:1:3:1:2:3\nc:1:2:2:3:2\nc:1:3:1:1\ni:1:4:3:1:2:2\n"
	for line := range strings.SplitSeq(lines, "\n") {
		words := append(strings.Fields(line), "")
		if len(words) < 5 {
			text += line + "\n"
			continue
		}
		rank, thread, _ := strings.Cut(words[0], ".")
		place := fmt.Sprintf("2:1:1:%d:%s", must(strconv.Atoi(rank))+1, cmp.Or(thread, "1"))
		text += fmt.Sprintf("%s:%s:50000001:%d%s\n", place, words[2], paraverValue(words[1]), words[4])
		if words[3] != "-" {
			text += fmt.Sprintf("%s:%s:50000001:0\n", place, words[3])
		}
	}
	return files{"run.prv": []byte(text), "run.pcf": paraverLabels()}
}

var paraverCases = []struct{ name, lines, want string }{
	{"half a sendrecv, with a size past 2 GiB", "0 Sendrecv 1 2\n1 Recv 1 3\n3:1:1:1:1:1:1:1:1:2:1:1:3:-2147483648:7",
		"0 Sendrecv send 1 2147483648; 0 Sendrecv recv -2 0; 1 Recv recv 0 2147483648"},
	{"persistent requests", "0 Startall 1 4\n1 Startall 1 2\n1 Waitall 5 9\n3:1:1:1:1:2:2:1:1:2:1:1:9:8:0\n3:1:1:1:1:3:3:1:1:2:1:2:9:16:0",
		"0 Startall send 1 8; 0 Startall send 1 16; 1 Startall post 0 0 #1; 1 Startall post 0 0 #2; 1 Waitall recv 0 8 #1; 1 Waitall recv 0 16 #2"},
	{"calls without a gap", "0 Send 1 2\n0 Send 2 3\n1 Recv 1 4\n1 Recv 4 5\n3:1:1:1:1:2:3:1:1:2:1:1:4:8:0",
		"0 Send send -2 0; 0 Send send 1 8; 1 Recv recv 0 8; 1 Recv recv -2 0"},
	{"another thread completes", "0.2 Irecv 1 2\n0 Wait 3 6\n1 Send 4 5\n3:1:1:2:1:4:5:1:1:1:2:2:6:8:0\n0.2 Wait 5 6",
		"0 Irecv post 1 0 #1; 0 Wait local -3 0; 0 Wait recv 1 8 #1; 1 Send send 0 8"},
	{"a gather's root is the one that receives", "1 Gather 1 2 :50100001:4:50100003:1:50100004:2\n2 Gather 1 2 :50100001:4:50100002:8:50100004:2",
		"1 Gather collective 2 4 comm-2; 2 Gather collective 2 4 comm-2"},
	{"shares", "1 Alltoall 1 2 :50100001:4:50100002:8:50100004:2\n1 Reduce 3 4 :50100002:4:50100003:1:50100004:2\n1 Scatter 5 6 :50100001:8:50100002:4:50100004:2",
		"1 Alltoall collective -3 8 comm-2; 1 Reduce collective 1 4 comm-2; 1 Scatter collective 1 4 comm-2"},
	{"an intercommunicator, and none", "0 Barrier 1 2 :50100004:4\n0 Barrier 3 4 :50100004:9",
		"0 Barrier collective -3 0 comm-4; 0 Barrier local -3 0; a collective names no communicator"},
	{"a crash", "0 Recv 1 -", "0 Recv recv -1 0 blocked"},
	{"an excerpt", "#20240101:CUTTER:ORIGINAL:a.prv:5:5:9\n2:1:1:1:1:0:50000001:0\n0 Wait 1 2\n0 Recv 3 -",
		"0 Wait local -3 0; the trace was cut out; the calls and messages that reach"},
	{"callers", "0 Wait 1 2 :70000001:3:80000001:3:70000002:4:80000002:4:70000003:1\n2:1:1:1:1:3:70000001:5:70000002:1\n0 Wait 3 4",
		"0 Wait local -3 0 halo::swap_faces, halo_exchange.F90:33 < main, main.c:7; 0 Wait local -3 0 Grid::operator()"},
	{"what is not about MPI", "1:1:1:1:1:0:1:1\n0 Wait 1 2 :42000050:18446744073709551615\n3:1:1:1:1:5:5:1:1:1:2:6:6:8:4294967295\n4:1:2",
		"0 Wait local -3 0; skipped 1 event; skipped 1 other record; skipped 1 state record; skipped a transfer"},
	{"a filter took the messages", "0 Send 1 2", "0 Send send -2 0; the trace has sends and no record"},
}

func TestParaverRecords(t *testing.T) {
	for _, c := range paraverCases {
		t.Run(c.name, func(t *testing.T) {
			run := openGraph(t, paraverRun(c.lines).save(t, t.TempDir())).Trace()
			var got []string
			for _, r := range run.Ranks() {
				for _, e := range r.Events() {
					text := fmt.Sprintln(r.Number(), e.Function[4:], e.Kind, e.Peer, e.Bytes, e.Status, e.Comm, fmt.Sprintf("#%d", e.Request), e.Site)
					got = append(got, strings.Join(strings.Fields(strings.NewReplacer(trace.World, "", "#0", "").Replace(text)), " "))
				}
			}
			events := len(got)
			for _, n := range run.Notes() {
				got = append(got, n.Text)
			}
			want := strings.Split(c.want, "; ")
			if len(got) != len(want) || !slices.Equal(got[:events], want[:events]) || !slices.EqualFunc(got, want, strings.HasPrefix) {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		})
	}
}

func TestParaverNamesDamage(t *testing.T) {
	for lines, want := range map[string]string{
		"2:1:1:1:1:5:50000001:x3":          `run.prv: line 6: field 8, "x3", is not a whole number`,
		"2:1:1:1:1:5:50000001":             "run.prv: line 6: an event record has 6 fields and then pairs, and this one has 7",
		"3 Wait 1 2":                       "run.prv: line 6: the header has no task 4 in application 1",
		"0 Wait 5 6\n0 Wait 1 2":           "run.prv: line 8: this call's time, 1000 ns, lies before 6000 ns",
		"2:1:1:1:1:5:50000001:99":          "run.prv: line 6: run.pcf does not name the value 99 of the type 50000001",
		"c:1:9:2:1":                        "run.prv: line 6: the communicator does not have as many members as it says",
		"\x00\x00":                         `run.prv: line 6: "\x00\x00" is no record`,
		"0 Wait 1 2\n#Paraver (again):0:1": "run.prv: line 8: a second trace starts here",
	} {
		if _, err := ingest.Open(t.Context(), paraverRun(lines).save(t, t.TempDir())); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	run := paraverRun("0 Wait 1 2")
	run["run.prv"] = append(run["run.prv"], "2:1:1:"...)
	folder := run.save(t, t.TempDir())
	if notes := openGraph(t, filepath.Join(folder, "run.pcf")).Trace().Notes(); !strings.Contains(fmt.Sprint(notes), "run.prv is cut off in line 8") {
		t.Errorf("the notes are %v", notes)
	}
	must(0, os.Remove(filepath.Join(folder, "run.pcf")))
	if _, err := ingest.Open(t.Context(), folder); !strings.Contains(fmt.Sprint(err), "put run.pcf beside the trace") {
		t.Errorf("without labels: %v", err)
	}
}

// The efficiencies were published with the traces.
func TestEPOCHFromACluster(t *testing.T) {
	published := map[string][]string{}
	for line := range strings.Lines(string(must(os.ReadFile(sharedtest.Path(t, "traces/paraver/modelfactors.csv"))))) {
		cells := strings.Split(strings.TrimSpace(line), ";")
		published[cells[0]] = cells
	}
	// The published window also has the time before MPI_Init.
	work := func(g *graph.Graph) (sum float64) {
		for i, r := range must(analyze.Profile(t.Context(), g)).PerRank {
			sum += (r.Work + g.Trace().Rank(i).Event(0).Start).Seconds()
		}
		return sum
	}
	alone := work(openGraph(t, sharedtest.Path(t, "traces/paraver/epoch_1proc.prv.gz")))
	for _, ranks := range []string{"2", "4", "8"} {
		stem := filepath.Join(sharedtest.Path(t, "traces/paraver"), "epoch_"+ranks+"proc")
		g := openGraph(t, stem+".prv.gz")
		var want struct {
			analyze.Stats
			Pairs json.RawMessage `json:"pairs"`
		}
		must(0, json.Unmarshal(must(os.ReadFile(stem+".expected.json")), &want))
		got := statsOf(t, g)
		if !maps.Equal(got.Calls, want.Calls) || got.Messages != want.Messages || got.MessageBytes != want.MessageBytes ||
			string(must(json.Marshal(got.Pairs))) != string(must(json.Marshal(want.Pairs))) {
			t.Errorf("on %s ranks: %+v", ranks, got)
		}
		if report := must(analyze.Check(t.Context(), g)); len(report.Problems)+len(report.Remarks) > 0 {
			t.Errorf("on %s ranks, check says %+v", ranks, report)
		}
		e := must(analyze.Profile(t.Context(), g)).Efficiency
		for name, value := range map[string]float64{
			"Parallel efficiency": e.Parallel, "Load balance": e.LoadBalance, "Communication efficiency": e.Communication,
			"Serialization efficiency": e.Serialisation, "Transfer efficiency": e.Transfer, "Computation scalability": alone / work(g),
		} {
			t.Logf("%s on %s ranks: %.2f", name, ranks, 100*value)
			if want := must(strconv.ParseFloat(published[name][slices.Index(published["Number of processes"], ranks)], 64)); math.Abs(100*value-want) > 1 {
				t.Errorf("%s on %s ranks is %.2f, want %.2f", name, ranks, 100*value, want)
			}
		}
	}
}

func FuzzParaver(f *testing.F) {
	f.Add(writeParaver(programs.Example(0))["run.prv"], paraverLabels())
	for _, c := range paraverCases {
		f.Add(paraverRun(c.lines)["run.prv"], paraverLabels())
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, records, labels []byte) {
		checkAnyInput(t, files{"run.prv": records, "run.pcf": labels}.save(t, folder))
	})
}
