package column

import (
	"encoding/binary"
	"sync"

	"github.com/tracecomp/tracecomp/internal/spool"
)

// GroupRows are spooled together.
const GroupRows = groupBlocks * blockRows

// SpoolTo moves an empty table's further rows to a file, once that admits no more to memory.
// Such rows can be read only by appending them to another table.
func (t *Table) SpoolTo(file *spool.File) { t.file = file }

// InMemory reports whether no row is spooled.
func (t *Table) InMemory() bool { return len(t.spooled) == 0 }

// spoolGroup moves the last blocks, which share some data, to the file.
func (t *Table) spoolGroup(blocks int, data []byte) {
	const usualLayout = 64
	first := len(t.blocks) - blocks
	piece := make([]byte, 0, blocks*usualLayout+len(data))
	for i := range blocks {
		for _, f := range &t.blocks[first+i].fields {
			piece = binary.AppendVarint(append(piece, f.width), f.base)
			if f.width > 0 {
				piece = binary.AppendUvarint(piece, uint64(f.offset))
			}
		}
	}
	t.spooled = append(t.spooled, t.file.Put(append(piece, data...)))
	clear(t.blocks[first:])
	t.blocks = t.blocks[:first]
}

// loadGroup returns a table of the rows in one group of blocks.
func (t *Table) loadGroup(group int) (*Table, error) {
	rows := min(GroupRows, t.rows-group*GroupRows)
	count := (rows + blockRows - 1) / blockRows
	if first := group * groupBlocks; first < len(t.blocks) {
		return &Table{blocks: t.blocks[first : first+count], rows: rows}, nil
	}
	if held := t.held[group]; held != nil {
		return held, nil
	}
	data, err := t.file.Get(t.spooled[group-len(t.blocks)/groupBlocks])
	if err != nil {
		return nil, err
	}
	blocks := make([]block, count)
	for i := range blocks {
		for f := range Fields {
			base, size := binary.Varint(data[1:])
			packed := field{base: base, width: data[0]}
			data = data[1+size:]
			if packed.width > 0 {
				offset, size := binary.Uvarint(data)
				packed.offset, data = uint32(offset), data[size:]
			}
			blocks[i].fields[f] = packed
		}
	}
	for i := range blocks {
		blocks[i].data = data
	}
	return &Table{blocks: blocks, rows: rows}, nil
}

// Hold loads the spooled rows from first up to but without end, so that reading them several times costs
// no more than once. It lets go of any others. No other goroutine may use the table meanwhile.
func (t *Table) Hold(first, end int) error {
	if t.InMemory() {
		return nil
	}
	held := map[int]*Table{}
	for group := first / GroupRows; group*GroupRows < end; group++ {
		loaded, err := t.loadGroup(group)
		if err != nil {
			return err
		}
		held[group] = loaded
	}
	t.held = held
	return nil
}

// Append adds the rows of a sealed table from first up to but without end, be they spooled or not.
// Where the blocks of the two tables line up, they are shared. Used then holds for every field for which it does in the source.
func (t *Table) Append(source *Table, first, end int) error {
	t.used |= source.used
	run, _ := spareRuns.Get().(*[Fields]Run) // the rows that wait to be packed
	defer spareRuns.Put(run)
	var columns [Fields]*Run
	for f := range Fields {
		if source.Used(f) {
			columns[f] = &run[f]
		}
	}
	waiting := 0
	for first < end {
		group, err := source.loadGroup(first / GroupRows)
		if err != nil {
			return err
		}
		start := first - first%GroupRows
		stop := min(end, start+group.rows)
		if stop-first == GroupRows && t.rows%GroupRows == 0 && waiting == 0 {
			t.share(group)
			first = stop
		}
		for first < stop {
			// A first short run fills the last block, so that the others can be packed whole.
			space := blockRows - t.rows%blockRows - waiting
			rows := min(space, stop-first, blockRows-first%blockRows)
			for f, values := range &columns {
				if values != nil {
					group.readInto(values[waiting:waiting+rows], f, first-start)
				}
			}
			first, waiting = first+rows, waiting+rows
			if rows == space {
				t.AddColumns(waiting, &columns)
				waiting = 0
			}
		}
	}
	t.AddColumns(waiting, &columns)
	return nil
}

var spareRuns = sync.Pool{New: func() any { return new([Fields]Run) }}

// share adds a whole group of another table's blocks.
func (t *Table) share(group *Table) {
	if len(t.staged) > 0 {
		t.pack()
	}
	t.blocks = append(t.blocks, group.blocks...)
	t.rows += GroupRows
}
