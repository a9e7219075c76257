package ingest_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

func everyEvent(t *trace.Trace) (lines []string) {
	for _, r := range t.Ranks() {
		for _, e := range r.Events() {
			lines = append(lines, fmt.Sprintf("%d %+v", r.Number(), e))
		}
	}
	return append(lines, fmt.Sprint(t.Notes()))
}

const cleanCSV = `rank,function,peer,tag,bytes,request,start,end
0,MPI_Isend,1,7,4096,0,0.5,0.75
0,MPI_Wait,,,,0,1,1.25
1,MPI_Irecv,any,7,4096,3,0.25,0.5
1,MPI_Wait,0,,,3,1,2
`

func gzipped(text []byte) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	tracetest.Must(w.Write(text))
	_ = w.Close()
	return packed.String()
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanCSV) }
	want := everyEvent(tracetest.Read(t, cleanCSV))
	for name, text := range map[string]string{
		"CRLF and a BOM":         "\uFEFF" + with("\n", "\r\n"),
		"CR alone":               with("\n", "\r"),
		"UTF-16":                 "\xff\xfe" + strings.Join(strings.Split(cleanCSV, ""), "\x00") + "\x00",
		"semicolons and commas":  with(",", ";", ".", ","),
		"tabs":                   with(",", "\t"),
		"a title and empty rows": "Calls by function,,\n\n" + with("\n", "\n,,,,,,,\n\n"),
		"pasted from Markdown":   "```csv\n" + cleanCSV + "```\n",
		"upper case":             strings.ToUpper(cleanCSV),
		"short names":            strings.ToLower(with("MPI_", "")),
		"blanks":                 with(",", " , "),
		"quotes":                 `"` + strings.TrimSuffix(with(",", `","`, "\n", "\"\n\""), `"`),
		"floats from pandas":     with("4096", "4096.0", ",7,", ",7.0,", ",,,,", ",NaN,NA,,"),
		"thousands":              with("4096", `"4,096.00"`),
		"exponents":              with("0.5", "5e-1", "4096", "4.096E+03"),
		"a column with no name":  with("end\n", "end,\n", "\n", ",note\n"),
		"#N/A in the first cell": with("rank,", "thread,rank,", "\n0,", "\n#N/A,0,", "\n1,", "\n #n/a ,1,"),
		"errors in a note":       with("rank,", ",rank,", "\n0,", "\n#BEZUG!,0,", "\n1,", "\n#DIV/0!,1,"),
		"comments":               with("\n", "\n#0,MPI_Barrier\n#N/A means \"none, here\n"),
		"rows of only errors":    cleanCSV + "#N/A,#N/A,,#REF!\n",
		"no last newline":        strings.TrimSpace(cleanCSV),
		"joined by cat":          with("1,MPI_Irecv", "rank,function,peer,tag,bytes,request,start,end\n1,MPI_Irecv"),
		"gzip":                   gzipped([]byte(cleanCSV)),
	} {
		if got := everyEvent(tracetest.Read(t, text)); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestCSVColumnsMayBeSpelledAsWords(t *testing.T) {
	e := tracetest.Read(t, "Rank,Function,Bytes,File Offset,MPI Arguments\n0,File_read_at,8,512,type=int\n").Rank(0).Event(0)
	if e.Offset != 512 || e.Arguments != "type=int" {
		t.Errorf("got %+v", e)
	}
}

func TestCSVLosesNoRowAsAComment(t *testing.T) {
	for text, want := range map[string]string{
		"site,rank,function,peer\nmain,0,Send,1\n#1 solve (a.c:3),0,Send,1\n": `line 3: the line may be a comment, or a row whose first cell is "#1 solve (a.c:3)"`,
		"site,rank,function,peer\n# 1,0,Barrier\n":                            "line 2: the line may be a comment",
		"id,rank,function\n#7,0,my_call\n":                                    "line 2: the line may be a comment",
		"comm,rank,function\n#2,0,Barrier":                                    "line 2: the line may be a comment",
	} {
		expectRefusal(t, text, want)
	}
	for _, cell := range []string{"#REF!", "#BEZUG!", "#NV", "#¡VALOR!", "#¿NOMBRE?", "#ДЕЛ/0!", "#Н/Д", "#值!", "#GETTING_DATA"} {
		expectRefusal(t, "rank,function,peer\n"+cell+",Send,1\n", fmt.Sprintf("line 2: rank %q is not a number", cell))
		expectRefusal(t, "function,rank,peer\n"+cell+",0,1\n", fmt.Sprintf("line 2: function %q is a spreadsheet's error", cell))
		expectRefusal(t, "call,rank,function\n"+cell+",0,Barrier\n", fmt.Sprintf("line 2: call %q is a spreadsheet's error", cell))
	}
}

func TestCSVCommentsStayComments(t *testing.T) {
	for _, text := range []string{
		"site,rank,function\n# by hand, on Monday, in a hurry\n#site,rank,function\n#TODO\n\"#1 solve\",0,Barrier\n",
		"function,rank\n#MPI_BARRIER,0\n#compute,0\n# rank, 0\nBarrier,0\n",
		"call,rank,function\n#1,0,Barrier\n2,0,Barrier\n",
		"rank,function\n#TODO, add more\n# 0,Barrier\n0,Barrier\n",
	} {
		if got := tracetest.Read(t, text).Len(); got != 1 {
			t.Errorf("%q has %d events, want 1", text, got)
		}
	}
}

func TestCSVNamesItsUnknownColumnsOnce(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{"rank-0.csv": "size,function,energy\n8,Barrier,1\n", "rank-1.csv": "function,size,host,\nBarrier,8,a,\n"} {
		must(0, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	notes := must(ingest.Open(t.Context(), folder)).Notes()
	if len(notes) != 1 || notes[0].Kind != trace.NoteRemark || !strings.HasSuffix(notes[0].Text, `kept: "energy", "host", "size"`) {
		t.Errorf("the notes are %v", notes)
	}
}

func TestWhatAReaderPassesOverOrGuessesIsRemarkedOn(t *testing.T) {
	const rank = "function\nBarrier\n"
	for want, run := range map[string]map[string]string{
		`kept: "ranks", "who"`:          {"rank-0.csv": rank, "trace.json": `{"Version": 1, "who": "me", "ranks": 2}`},
		"rank-1.tsv has no column":      {"rank-0.csv": rank, "rank-1.tsv": "call\tpeer\nBarrier\n", "job-7.txt": "done\n"},
		`the unknown action "teleport"`: {"trace.txt": "0 init\n0 teleport\n0 finalize\n"},
		"counts as empty":               {"trace.txt": "0 init\n0 send 1 0 5 -1\n1 recv 0 0 5 -1\n"},
	} {
		folder := t.TempDir()
		for name, text := range run {
			must(0, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
		}
		if got := diagnose.Remarks(must(ingest.Open(t.Context(), folder))); len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("the remarks are %q, want one with %q", got, want)
		}
	}
}

func TestCSVFaultsAreNamed(t *testing.T) {
	const header = "rank,function,peer,bytes,site\n"
	for text, want := range map[string]string{
		"":                          "in: byte 0: the file is empty",
		"\x7fELF\x02":               "starts no known format",
		"function\nMPI_Init\n":      `no column "rank"`,
		"rank,function,peer,PEER\n": `the column "peer" twice`,
		header + "0,send,one\n":     `in: line 2: peer "one" is not a number`,
		header + "#N/A,send,1\n":    "line 2: the row has no rank",
		header + "#VALUE!,send,1\n": `line 2: rank "#VALUE!" is not a number`,
		"rank,function,request\n0,wait,#BEZUG!\n":                `request "#BEZUG!" is a spreadsheet's error`,
		header + "0,send,1.5\n":                                  "is not a whole number",
		header + "0,send\n":                                      "has no destination",
		header + "0,recv,-1\n":                                   "write any or null",
		header + "0,sendrecv,1\n":                                "give each half its kind",
		header + "0,send,1,8,a,b\n":                              "has 6 cells and the header 5",
		header + "0,send,1,8,\"a\n0,recv,1\n":                    "a quote opens here",
		header + "2000000000,init\n":                             "rank 2000000000 is outside the limit",
		header + "0,init,,," + strings.Repeat("x", 5<<20) + "\n": "longer than the limit",
	} {
		expectRefusal(t, text, want)
	}
}

// The folder is frozen: every later release must read it as this one does.
func TestCSVVersion1StaysReadable(t *testing.T) {
	folder := filepath.Join(sharedtest.Root(), "testdata", "csv-v1")
	g := tracetest.Open(t, folder)
	var got []string
	for m := range g.Messages() {
		got = append(got, fmt.Sprintf("%d>%d tag %d %dB %s", m.Source, m.Dest, m.Tag, m.Bytes, m.Comm))
	}
	for _, p := range g.Problems() {
		got = append(got, fmt.Sprintf("%s %d", p.Kind, p.Rank))
	}
	want := []string{"1>0 tag 3 16B world", "1>0 tag 9 4B pair", "0>1 tag 1 64B world", "0>1 tag 3 16B world", "truncated 1", "missing_rank 2"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	copied := filepath.Join(t.TempDir(), "copy")
	if err := trace.WriteCSV(context.Background(), copied, g.Trace()); err != nil {
		t.Fatal(err)
	}
	if again := tracetest.Open(t, copied).Trace(); !slices.Equal(everyEvent(again), everyEvent(g.Trace())) {
		t.Errorf("written and read again: %q", everyEvent(again))
	}
}

// writtenCSV returns the folder of a trace of one rank, whose events have the given name as function, communicator and site.
func writtenCSV(t *testing.T, name string) string {
	t.Helper()
	run := must(tracetest.Build(trace.Selection{}, [][]trace.Event{{
		{Function: strings.TrimSpace(name)},
		{Function: "MPI_Barrier", Comm: strings.TrimSpace(name), Site: name},
	}}))
	folder := filepath.Join(t.TempDir(), "run")
	must(0, trace.WriteCSV(t.Context(), folder, run))
	return folder
}

func TestCSVKeepsNamesThatLookLikeItsSyntax(t *testing.T) {
	for _, name := range []string{"#pragma omp", "# ", "```go", "none", "NaN", "'none", "#N/A", "-", "\t=1+1", "'=1", "''\t=1", "main ", "a,\"b\"\n#c"} {
		r := must(ingest.Open(t.Context(), writtenCSV(t, name))).Rank(0)
		if r.Len() != 2 {
			t.Errorf("%q: %d events, want 2", name, r.Len())
			continue
		}
		got := []string{r.Event(0).Function, r.Event(1).Comm, r.Event(1).Site}
		if want := []string{strings.TrimSpace(name), strings.TrimSpace(name), name}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCSVHasNoCellThatASpreadsheetWouldRun(t *testing.T) {
	for _, name := range []string{"=1+1", "\t=1+1", "\r=1+1", " \t@SUM(A1)", "\n+1", " -1"} {
		text := must(os.ReadFile(filepath.Join(writtenCSV(t, name), "rank-0.csv")))
		for _, cell := range slices.Concat(must(csv.NewReader(bytes.NewReader(text)).ReadAll())...) {
			if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
				t.Errorf("the cell %q is not guarded", cell)
			}
		}
	}
}

// Rows that repeat are recognised and not parsed, unless a blank at the end of each line prevents it.
func TestRepeatedRowsReadLikeAnyOthers(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		body := []string{"0,%s,irecv,1,3,%s,%s,a", "0,%s,wait,,3,%s,%s,", "1,%s,send,0,,%s,%s,b", "1,%s,send,10,,%s,%s,b"}
		text, clock := "rank,call,function,peer,request,start,end,site\n", random.Float64()*math.Pow10(random.IntN(10))
		for i := range 700 {
			cells := []any{fmt.Sprint(i), "", ""}
			for j := range 2 {
				clock += random.Float64() / 50
				cells[1+j] = fmt.Sprintf("%.9f", clock)
			}
			if random.IntN(20) == 0 {
				cells[random.IntN(3)] = []string{"", "7", "0.5e1", "3.00", fmt.Sprintf("%.0f.0000000000", clock)}[random.IntN(5)]
			}
			text += fmt.Sprintf(body[(i+random.IntN(30)/29)%len(body)], cells...) + "\n"
		}
		if !slices.Equal(everyEvent(tracetest.Read(t, text)), everyEvent(tracetest.Read(t, strings.ReplaceAll(text, "\n", " \n")))) {
			t.Fatal("the events differ")
		}
	})
}

// A blank at the end of each line keeps a row off the fast path, which must make no difference.
func FuzzCSV(f *testing.F) {
	f.Add(cleanCSV)
	f.Add("rank,call,function,kind,peer,tag,wildcard,status,comm,site,thread,repeat\n0,1,sendrecv,recv,any,any,both,blocked,c,main.c:1,0,1\n")
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		checkAnyInput(t, files{"rank-0.csv": []byte(text), "rank-1.csv": []byte(text)}.save(t, folder))
		read := func(text string) []string {
			if read, err := ingest.Read(context.Background(), strings.NewReader(text), "in"); err == nil && read.Format() == "CSV" {
				return everyEvent(read)
			}
			return nil
		}
		fast := read(text)
		if !strings.HasPrefix(text, "rank,") || len(text) > 4000 || strings.ContainsAny(text, "\"\r") {
			return
		}
		if slow := read(strings.ReplaceAll(text, "\n", " \n")); !slices.Equal(fast, slow) {
			t.Fatalf("as it is: %q; with blanks: %q", fast, slow)
		}
	})
}

func FuzzManifest(f *testing.F) {
	f.Add(`{"version":1,"world_size":3,"communicators":{"c":{"members":[1,0]}},"notes":[{"kind":"truncated","rank":1,"text":"cut"}],
"outside":{"1":{"before":{"events":4,"vertices":2},"ghosts":[{"at":1,"role":1,"peer":0,"tag":7,"count":1}],"origins":{"4":2}}}}`)
	f.Fuzz(func(t *testing.T, manifest string) {
		folder := t.TempDir()
		for name, text := range map[string]string{"trace.json": manifest, "all.csv": cleanCSV} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := ingest.Open(context.Background(), folder); err != nil {
			return
		}
		g := tracetest.Open(t, folder)
		if g.Problems(); g.Len() != 2 || len(slices.Collect(g.CausalOrder())) != 2 {
			t.Fatalf("%d vertices, want 2", g.Len())
		}
	})
}
