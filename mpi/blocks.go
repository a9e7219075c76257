package mpi

import "slices"

// blocks cuts a buffer into one part a rank: part i runs from element b[i] to b[i+1].
type blocks []int

func block[T any](buffer []T, b blocks, i int) []T { return buffer[b[i]:b[i+1]] }

func evenBlocks(parts, length int) blocks { return spreadBlocks(parts, parts*length) }

// spreadBlocks cuts total elements into parts whose lengths differ by at most one.
func spreadBlocks(parts, total int) blocks {
	b := make(blocks, parts+1)
	for i := range b {
		b[i] = i*(total/parts) + min(i, total%parts)
	}
	return b
}

func countedBlocks(counts []int) blocks {
	b := make(blocks, len(counts)+1)
	for i, count := range counts {
		b[i+1] = b[i] + count
	}
	return b
}

// blocksOf checks a program's counts against the length of their buffer.
func (c *Comm) blocksOf(f function, counts []int, total int) blocks {
	c.checkLength(f, "counts", len(counts), c.Size())
	if low, high := slices.Min(counts), slices.Max(counts); low < 0 || high > total {
		c.self.misuse(f, "counts from %d to %d do not fit a buffer of %d elements", low, high, total)
	}
	b := countedBlocks(counts)
	c.checkLength(f, "the buffer for all ranks", total, b[len(counts)])
	return b
}

// blocksAtRoot is blocksOf on the root, whose own block has a given length, and nil elsewhere.
func (c *Comm) blocksAtRoot(f function, counts []int, total, own, root int) blocks {
	c.checkRank(f, "root", root)
	if c.rank != root {
		return nil
	}
	b := c.blocksOf(f, counts, total)
	c.checkLength(f, "the rank's own block", own, counts[root])
	return b
}

func (c *Comm) evenCountsAt(root, count int) []int {
	if c.rank != root {
		return nil
	}
	return slices.Repeat([]int{count}, c.Size())
}

func (c *Comm) checkLength(f function, what string, got, want int) {
	if got != want {
		c.self.misuse(f, "%s has %d elements and needs %d", what, got, want)
	}
}
