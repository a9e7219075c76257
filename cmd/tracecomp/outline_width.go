package main

import (
	"regexp"
	"strings"

	"github.com/tracecomp/tracecomp/internal/text/words"
)

// width returns that of a column with the gap before it. One that has only a heading is not printed.
func (p *outlinePage) width(column int) (width int) {
	for _, row := range p.rows[1:] {
		if row[column] != "" {
			width = max(width, 2+columns.StringWidth(words.Plain(row[column])), 2+len(p.rows[0][column]))
		}
	}
	return width
}

// narrow makes the rows fit the page. Some figures go first, then the ends of long lines, and last the sites' callers.
func (p *outlinePage) narrow() {
	room := func() int {
		room := outlineWidth
		for column := range siteColumn {
			room -= p.width(column)
		}
		return room
	}
	wanted := min(p.width(siteColumn)-2, siteWidth)
	for _, column := range []int{blameColumn, pathColumn, bytesColumn} {
		if room() >= wanted {
			break
		}
		for i := range p.rows {
			isMarked := strings.HasPrefix(p.rows[i][column], "*")
			if p.rows[i][column], p.shrunk = "", true; isMarked {
				p.rows[i][column] = "*"
			}
		}
	}
	wanted = 0
	for _, row := range p.rows {
		wanted = max(wanted, columns.StringWidth(narrowSite(words.Plain(row[siteColumn]), siteWidth, longestSite)))
	}
	programRoom := p.width(programColumn) - 2 + min(0, room()-wanted)
	for i := range p.rows {
		p.rows[i][programColumn] = columns.Truncate(p.rows[i][programColumn], programRoom, "…")
	}
	siteRoom := room()
	for i := range p.rows {
		p.rows[i][siteColumn] = narrowSite(words.Plain(p.rows[i][siteColumn]), siteRoom, siteRoom)
	}
}

// class matches one before a function, as C++ and Fortran or as Python spell it.
var class = regexp.MustCompile(`^[\w:]+::|^[\w.<>]+\.(\w+, )`)

// narrowSite leaves out a site's caller and then its class to fit some room. Only past the limit does it cut the function's own name.
func narrowSite(site string, room, limit int) string {
	if columns.StringWidth(site) > room {
		site, _, _ = strings.Cut(site, " ← ")
	}
	if columns.StringWidth(site) > room {
		site = class.ReplaceAllString(site, "$1")
	}
	return columns.Truncate(words.ShortenSite(site, limit), limit, "…")
}
