package column

import (
	"encoding/binary"
	"slices"

	"github.com/tracecomp/tracecomp/internal/run/spool"
)

// GroupRows are spooled together.
const GroupRows = groupBlocks * blockRows

// SpoolTo moves an empty table's further rows to a file, once that admits no more to memory.
// Such rows can be read only in a Slice.
func (t *Table) SpoolTo(file *spool.File) { t.file = file }

// InMemory reports whether no row is spooled.
func (t *Table) InMemory() bool { return len(t.spooled) == 0 }

// spoolGroup moves the last blocks to the file: their data, and then each field's width and the change in its base.
func (t *Table) spoolGroup(blocks int) {
	buffer, _ := spareBytes.Get().(*[]byte)
	defer spareBytes.Put(buffer)
	piece := t.moveData(slices.Grow((*buffer)[:0], len(t.loose)+loadBytes), blocks)
	size, first := len(piece), len(t.blocks)-blocks
	for f := range Fields {
		var base int64
		for i := first; i < len(t.blocks); i++ {
			packed := &t.blocks[i].fields[f]
			piece, base = binary.AppendVarint(append(piece, packed.width), packed.base-base), packed.base
		}
	}
	*buffer = binary.LittleEndian.AppendUint32(piece, uint32(size))
	t.spooled = append(t.spooled, t.file.Put(*buffer))
	clear(t.blocks[first:])
	t.blocks = t.blocks[:first]
}

// loadGroup returns the blocks of one group.
func (t *Table) loadGroup(group int) ([]block, error) {
	rows := min(GroupRows, t.skip+t.rows-group*GroupRows)
	count := (rows + blockRows - 1) / blockRows
	if first := group * groupBlocks; first < len(t.blocks) {
		return t.blocks[first : first+count], nil
	}
	if held := t.held[group]; held != nil {
		return held, nil
	}
	piece, err := t.file.Get(t.spooled[group-len(t.blocks)/groupBlocks])
	if err != nil {
		return nil, err
	}
	size := binary.LittleEndian.Uint32(piece[len(piece)-4:])
	blocks, layout, offset := make([]block, count), piece[size:], 0
	for f := range Fields {
		var base int64
		for i := range blocks {
			change, length := binary.Varint(layout[1:])
			width := layout[0]
			base += change
			blocks[i].fields[f] = field{base, uint32(offset), width}
			offset += min(blockRows, rows-i*blockRows) * int(width)
			layout = layout[1+length:]
		}
	}
	for i := range blocks {
		blocks[i].data = piece[:size]
	}
	return blocks, nil
}

// Hold loads the spooled rows from first up to but without end, so that reading them several times costs
// no more than once. It lets go of any others. No other goroutine may use the table meanwhile.
func (t *Table) Hold(first, end int) error {
	if t.InMemory() {
		return nil
	}
	held := map[int][]block{}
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

// Slice returns a table in memory with a sealed table's rows from first up to but without end, be they spooled or not.
// It shares their blocks. Used holds for every field for which it does in the source.
func (t *Table) Slice(first, end int) (Table, error) {
	slice := Table{rows: end - first, used: t.used}
	if first == end {
		return slice, nil
	}
	first, end = first+t.skip, end+t.skip
	from, to := first/blockRows, (end+blockRows-1)/blockRows
	slice.skip, slice.blocks = first%blockRows, make([]block, 0, to-from)
	for at := from - from%groupBlocks; at < to; at += groupBlocks {
		blocks, err := t.loadGroup(at / groupBlocks)
		if err != nil {
			return Table{}, err
		}
		slice.blocks = append(slice.blocks, blocks[max(from-at, 0):min(to-at, len(blocks))]...)
	}
	return slice, nil
}

// Append adds a copy of all rows of a table in memory. Used then holds for every field for which it does there.
func (t *Table) Append(source *Table) {
	t.used |= source.used
	var columns [Fields]*Run
	for f := range Fields {
		if source.Used(f) {
			columns[f] = new(Run)
		}
	}
	for first := 0; first < source.rows; {
		// A first short run fills the last block, so that the others can be packed whole.
		rows := min(blockRows-t.rows%blockRows, source.rows-first)
		for f, values := range &columns {
			if values != nil {
				source.readInto(values[:rows], f, first)
			}
		}
		t.AddColumns(rows, &columns)
		first += rows
	}
}
