package words

import (
	"fmt"
	"strconv"
	"strings"
)

// QuotedList returns names in quotes, with commas between them. It shortens a long name, and a long list.
func QuotedList(names []string) string {
	const mostNames, longestName = 50, 60
	shown := make([]string, min(len(names), mostNames))
	for i := range shown {
		shown[i] = strconv.Quote(Shorten(names[i], longestName))
	}
	if more := len(names) - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(shown, ", ")
}
