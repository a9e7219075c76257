// Package words writes numbers and users' text for people to read.
package words

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// Number returns n with commas between its thousands.
func Number[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// Ordinal returns words such as "3rd" and "1,000th".
func Ordinal(n int) string {
	return strings.Replace(humanize.Ordinal(n), strconv.Itoa(n), Number(n), 1)
}

// Count returns n with its noun, in the plural where that is due.
func Count[N int | int64](n N, noun string) string {
	switch {
	case n == 1:
	case noun == "vertex":
		noun = "vertices"
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Bytes returns a size in decimal units, with one decimal place. (humanize.Bytes drops that from 10 units up.)
func Bytes(n int64) string {
	size, unit := float64(n), 0
	for ; size >= 999.95; unit++ {
		size /= 1000
	}
	if unit == 0 {
		return fmt.Sprintf("%d B", n)
	}
	return fmt.Sprintf("%.1f %cB", size, "kMGTPE"[unit-1])
}

// Bandwidth returns bytes a second, of which 0 is no limit.
func Bandwidth(bytes float64) string {
	if bytes == 0 {
		return "unlimited"
	}
	return Bytes(int64(min(bytes, 1e18))) + "/s"
}

// Duration returns a time to three figures or so.
func Duration(d time.Duration) string {
	switch size := d.Abs(); {
	case size < time.Microsecond:
		return fmt.Sprintf("%d ns", d)
	case size < time.Millisecond-50*time.Nanosecond: // from here it would be rounded to 1000.0
		return fmt.Sprintf("%.1f µs", d.Seconds()*1e6)
	case size < time.Second-50*time.Microsecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1e3)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

// Percent returns a fraction as a percentage, with a decimal place where whole numbers would hide too much.
func Percent(fraction float64) string {
	if percent := 100 * fraction; percent < 9.95 || percent > 99 && percent < 99.95 {
		return fmt.Sprintf("%.1f%%", percent)
	}
	return fmt.Sprintf("%.0f%%", 100*fraction)
}

// Change returns words such as "+12%" or "3.1×".
func Change(from, to time.Duration) string {
	switch ratio := to.Seconds() / from.Seconds(); {
	case from <= 0:
		return "-"
	case ratio >= 2:
		return fmt.Sprintf("%.1f×", ratio)
	case ratio < 0.9995:
		return "-" + Percent(1-ratio)
	default:
		return "+" + Percent(max(ratio-1, 0))
	}
}

// Ranks returns "rank 3" or "ranks 0-7,12", shortened if the set is scattered.
func Ranks(set interface {
	Len() int
	String() string
}) string {
	const room = 60
	text := set.String()
	if set.Len() == 1 {
		return "rank " + text
	}
	if len(text) > room {
		text = fmt.Sprintf("%s,… (%s in all)", text[:strings.LastIndexByte(text[:room], ',')], Number(set.Len()))
	}
	return "ranks " + text
}

// Shorten cuts text to at most limit characters, and shows that it did.
func Shorten(text string, limit int) string {
	if len(text) <= limit || utf8.RuneCountInString(text) <= limit {
		return text
	}
	return fmt.Sprintf("%.*s…", limit-1, text)
}

// ShortenMiddle is Shorten for text whose end matters too.
func ShortenMiddle(text string, limit int) string {
	runes := []rune(text)
	if len(runes) <= limit {
		return text
	}
	return string(runes[:limit/2]) + "…" + string(runes[len(runes)-(limit-1)/2:])
}

// ShortenSite is Shorten for text such as "function, file:line ← caller, file:line". It keeps the
// files and lines as long as it can, and shortens the functions, whose ends say most.
func ShortenSite(text string, limit int) string {
	const arrow, shortestName = " ← ", 8
	excess := utf8.RuneCountInString(text) - limit
	if excess <= 0 {
		return text
	}
	frames := strings.Split(text, arrow)
	for i := len(frames) - 1; i >= 0 && excess > 0; i-- {
		comma := strings.LastIndex(frames[i], ", ")
		if comma < 0 || !strings.Contains(frames[i][comma:], ":") {
			continue
		}
		name := []rune(frames[i][:comma])
		if cut := min(excess, len(name)-shortestName); cut > 0 {
			frames[i] = "…" + string(name[cut+1:]) + frames[i][comma:]
			excess -= cut
		}
	}
	if len(frames) > 2 && excess > 0 {
		frames = []string{frames[0], frames[len(frames)-1]}
	}
	return ShortenMiddle(strings.Join(frames, arrow), limit)
}

// Plain spells out control characters, so that text stays on one line and cannot command a terminal.
func Plain(text string) string {
	var plain strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			plain.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			plain.WriteRune(r)
		}
	}
	return plain.String()
}
