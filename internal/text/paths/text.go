package paths

import (
	"path"
	"regexp"
	"strings"
)

// inText matches an absolute path with at least one folder. Its folders may have spaces
// only at the start of a text, where no prose comes before it.
var inText = func() *regexp.Regexp {
	const (
		letter = `[^/\s,()\[\]<>"'\x60]`
		file   = `[^/\s,()\[\]<>"'\x60:+;]`
		spaced = `^(/` + letter + `+/(?:` + letter + `+(?: ` + letter + `+)*/+)*` + file + `{2,})`
		plain  = `(?:^|[\s(\[<@"'\x60=,;:])(/(?:` + letter + `+/+)+` + file + `+)`
	)
	return regexp.MustCompile(spaced + `|` + plain)
}()

// In returns the absolute paths in a text, such as a site or a remark.
func In(text string) (found []string) {
	replace(text, func(p string) string {
		found = append(found, p)
		return p
	})
	return found
}

// Replace returns a text with the short name of each path in it.
func (n Names) Replace(text string) string { return replace(text, n.Of) }

// WithoutFolders returns a text with only the last element of each path in it.
func WithoutFolders(text string) string { return replace(text, path.Base) }

func replace(text string, name func(string) string) string {
	if !strings.Contains(text, "/") {
		return text
	}
	var out strings.Builder
	done := 0
	for _, match := range inText.FindAllStringSubmatchIndex(text, -1) {
		start, end := max(match[2], match[4]), max(match[3], match[5]) // one of the two groups is unset
		out.WriteString(text[done:start])
		out.WriteString(name(text[start:end]))
		done = end
	}
	return out.String() + text[done:]
}
