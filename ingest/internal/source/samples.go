package source

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/internal/symbols"
	"github.com/tracecomp/tracecomp/internal/text/csvtext"
	"github.com/tracecomp/tracecomp/trace"
)

var (
	samplesName   = regexp.MustCompile(`^rank-(\d{1,7})\.samples(\.gz|\.zst)?$`)
	sampleColumns = []string{"time_ns", "thread", "cpu_ns", "delay_ns", "stack"}
)

// ReadSamples gives the ranks that have been read from a folder their samples.
func ReadSamples(ctx context.Context, in *Input, b *trace.Builder, stacks *symbols.Resolver) error {
	names := map[int]string{}
	var ranks []int
	for _, name := range in.Files {
		if found := samplesName.FindStringSubmatch(name); found != nil {
			rank, _ := strconv.Atoi(found[1])
			if names[rank] == "" && b.Rank(rank).Position() > 0 {
				names[rank], ranks = name, append(ranks, rank)
			}
		}
	}
	return pool.Each(ctx, len(ranks), func(i int) error {
		path := in.Join(names[ranks[i]])
		text, err := OpenText(path)
		if err != nil {
			return err
		}
		defer text.Close()
		err = readSamples(ctx, text, b.Rank(ranks[i]), stacks)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			b.Note(trace.Note{Kind: trace.NoteRemark, Rank: trace.AnyPeer, Text: filepath.Base(path) + " is cut off, so its last samples are missing"})
		} else if err != nil && ctx.Err() == nil {
			return Describe(path, err)
		}
		return ctx.Err()
	})
}

// readSamples returns io.ErrUnexpectedEOF if only the last row is damaged, as that of a rank that was killed may be.
func readSamples(ctx context.Context, text io.Reader, out *trace.RankBuilder, stacks *symbols.Resolver) error {
	table := csv.NewReader(text)
	table.ReuseRecord, table.FieldsPerRecord, table.TrimLeadingSpace = true, -1, true
	names := map[string]string{} // by cell
	for row := 0; ctx.Err() == nil; row++ {
		cells, err := table.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line, _ := table.FieldPos(0)
		if row > 0 {
			err = addSample(cells, out, names, stacks)
		} else if header := strings.Join(sampleColumns, ","); strings.TrimSpace(strings.Join(cells, ",")) != header {
			return inputerr.AtLine(line, fmt.Errorf("the header is %.60q, and must be %s", strings.Join(cells, ","), header))
		}
		if err == nil {
			continue
		}
		if _, next := table.Read(); errors.Is(next, io.EOF) {
			return io.ErrUnexpectedEOF
		}
		return inputerr.AtLine(line, err)
	}
	return ctx.Err()
}

func addSample(cells []string, out *trace.RankBuilder, names map[string]string, stacks *symbols.Resolver) (err error) {
	if len(cells) != len(sampleColumns) {
		return fmt.Errorf("the row has %d cells, and the header %d", len(cells), len(sampleColumns))
	}
	var numbers [4]int64
	for i := range numbers {
		if numbers[i], err = strconv.ParseInt(strings.TrimSpace(cells[i]), 10, 64); err != nil {
			return fmt.Errorf("%s is %.40q, and not a whole number", sampleColumns[i], cells[i])
		}
	}
	stack, known := names[cells[4]]
	if !known {
		cell := strings.Clone(cells[4])
		stack = stacks.DefineSampled(csvtext.Unguard(strings.TrimSpace(cell)))
		names[cell] = stack
	}
	return out.AddSample(trace.Sample{
		Time: time.Duration(numbers[0]), Thread: int(numbers[1]), CPU: time.Duration(numbers[2]), Delay: time.Duration(numbers[3]), Stack: stack,
	})
}
