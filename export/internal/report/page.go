package report

import (
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/internal/text/words"
)

//go:embed page scripts
var sources embed.FS

// mostListed of each list are shown.
const mostListed = 200

func writePage(w io.Writer, name string, contents any) error {
	page, err := template.New(name).Funcs(helpers).ParseFS(sources, "page/*.html")
	if err != nil {
		return err
	}
	return page.Execute(w, contents)
}

func listed[T any](list []T) []T { return list[:min(len(list), mostListed)] }

func share[N int | int64 | time.Duration](part, whole N) float64 {
	return float64(part) / float64(max(whole, 1))
}

// split returns the percentages of a time that are work, calls without their waiting, and waiting.
func split(work, inMPI, wait, whole time.Duration) [3]float64 {
	return [3]float64{100 * share(work, whole), 100 * share(max(inMPI-wait, 0), whole), 100 * share(wait, whole)}
}

var helpers = template.FuncMap{
	"number":   words.Number[int],
	"count":    words.Count[int],
	"bytes":    words.Bytes,
	"duration": words.Duration,
	"percent":  words.Percent,
	"share":    share[time.Duration],
	"tenths":   tenths, "bandwidth": words.Bandwidth, "change": words.Change,
	"percentage":  percentage,
	"siteFigures": siteFigures, "functionFigures": functionFigures, "codeFigures": codeFigures,
	"trimPrefix": strings.TrimPrefix,
	"split":      split,
	"shorten":    func(text string) string { return words.Shorten(words.Plain(text), 300) },

	"listed":   func(length int) int { return min(length, mostListed) },
	"unlisted": func(length int) int { return max(0, length-mostListed) },
	"modules":  modules,
	"style": func() (template.CSS, error) {
		text, err := sources.ReadFile("page/style.css")
		return template.CSS(text), err
	},
}

// modules returns an import map that holds each script, so that they import each other with no server and no bundler.
func modules() (template.HTML, error) {
	imports := map[string]string{}
	paths, err := fs.Glob(sources, "scripts/*.js")
	if err != nil {
		return "", err
	}
	for _, path := range paths {
		text, err := sources.ReadFile(path)
		if err != nil {
			return "", err
		}
		text = fmt.Appendf(text, "//# sourceURL=%s\n", path)
		imports[path] = "data:text/javascript;base64," + base64.StdEncoding.EncodeToString(text)
	}
	text, err := json.Marshal(map[string]any{"imports": imports})
	return template.HTML(`<script type="importmap">` + string(text) + `</script>`), err
}
