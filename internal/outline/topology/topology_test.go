package topology

import (
	"fmt"
	"testing"
)

// gridLinks joins the neighbours of a grid both ways, with so many messages in each dimension.
func gridLinks(width, height int, wraps bool, messages [2]int) (links []Link) {
	join := func(a, b, messages int) {
		links = append(links, Link{a, b, messages, int64(100 * messages)}, Link{b, a, messages, int64(100 * messages)})
	}
	for rank := range width * height {
		x, y := rank%width, rank/width
		if x+1 < width || wraps {
			join(rank, y*width+(x+1)%width, messages[0])
		}
		if y+1 < height || wraps && height > 1 {
			join(rank, (y+1)%height*width+x, messages[1])
		}
	}
	return links
}

func TestStrayMessagesChangeNoShape(t *testing.T) {
	strays := func(links []Link, pairs ...[2]int) []Link {
		for _, p := range pairs {
			links = append(links, Link{p[0], p[1], 2, 120})
		}
		return links
	}
	for _, c := range []struct {
		name  string
		ranks int
		links []Link
		want  string
	}{
		{"a line whose ends meet twice", 4, strays(gridLinks(4, 1, false, [2]int{500}), [2]int{0, 3}, [2]int{3, 0}), "grid [4] [false]"},
		{"a ring", 4, gridLinks(4, 1, true, [2]int{500}), "grid [4] [true]"},
		{"a grid whose rows' ends meet", 12, strays(gridLinks(4, 3, false, [2]int{500, 500}), [2]int{0, 3}, [2]int{4, 7}, [2]int{8, 11}), "grid [4 3] [false false]"},
		{"a torus that seldom uses y", 25, gridLinks(5, 5, true, [2]int{500, 5}), "grid [5 5] [true true]"},
		{"a tree with a stray", 5, strays([]Link{{1, 0, 900, 90000}, {2, 0, 900, 90000}, {3, 1, 900, 90000}, {4, 1, 900, 90000}}, [2]int{4, 2}), "tree [] []"},
	} {
		traffic := Traffic{Ranks: c.ranks, Links: c.links}
		for rank := range c.ranks {
			traffic.Seen = append(traffic.Seen, rank)
		}
		if shape := Infer(traffic); fmt.Sprint(shape.Kind, " ", shape.Dims, shape.Wraps) != c.want {
			t.Errorf("%s: got %+v, want %s", c.name, shape, c.want)
		}
	}
}
