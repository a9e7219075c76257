package report

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/tracecomp/tracecomp/internal/testkit/browser"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

// tab is a report in a browser. The test fails if the page logs anything or asks for anything.
type tab struct {
	t    *testing.T
	ctx  context.Context
	file string
}

// chromium is started by the first test that needs it. Each has a tab of its own.
var chromium struct {
	ctx context.Context
	end context.CancelFunc
}

func TestMain(m *testing.M) {
	m.Run()
	if chromium.end != nil {
		chromium.end()
	}
}

func writeReport(t *testing.T, graphs []any, room int, names ...string) (path string) {
	var page strings.Builder
	tracetest.Must(0, write(t.Context(), &page, graphs, names, room))
	path = filepath.Join(t.TempDir(), "report.html")
	tracetest.Must(0, os.WriteFile(path, []byte(page.String()), 0o666))
	return path
}

func open(t *testing.T, g any, names ...string) tab {
	t.Helper()
	return openWithRoom(t, g, mostEvents, names...)
}

func openWithRoom(t *testing.T, g any, room int, names ...string) tab {
	t.Helper()
	return openFile(t, writeReport(t, tracetest.Must(withOtherRun(t.Context(), g)), room, names...))
}

func openFile(t *testing.T, path string) tab {
	t.Helper()
	if program := browser.Program(t, "chromium"); chromium.ctx == nil {
		var err error
		chromium.ctx, chromium.end, err = browser.Start(context.Background(), program)
		tracetest.Must(0, err)
	}
	ctx, end := chromedp.NewContext(chromium.ctx)
	b := tab{t, ctx, "file://" + path}
	var (
		mu    sync.Mutex
		noise []string
	)
	t.Cleanup(func() {
		end()
		mu.Lock()
		defer mu.Unlock()
		if len(noise) > 0 {
			t.Errorf("beside loading itself, the page must do nothing; it did: %q", noise)
		}
	})
	tracetest.Must(0, chromedp.Do(ctx, chromedp.EmulateViewport(1400, 900)))
	tracetest.Must(0, chromedp.Listen(ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		noise = append(noise, b.noiseOf(event)...)
	}))
	b.do(chromedp.Navigate(b.file))
	return b
}

func (b tab) noiseOf(event any) []string {
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if e.Request.URL != b.file && e.Request.URL != "about:blank" && !strings.HasPrefix(e.Request.URL, "data:text/javascript;") {
			return []string{e.Request.URL}
		}
	case *runtime.EventExceptionThrown:
		return []string{e.ExceptionDetails.Exception.Description}
	case *log.EventEntryAdded:
		return []string{e.Entry.Text}
	case *runtime.EventConsoleAPICalled:
		return []string{"console." + string(e.Type)}
	}
	return nil
}

// do waits for the page to settle after each step.
func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	for _, step := range steps {
		if err := chromedp.Do(b.ctx, step, browser.Settled()); err != nil {
			b.t.Fatalf("%v; the page says:\n%s", err, b.value("document.body.innerText"))
		}
	}
}

// value evaluates an expression, in which $ finds the first element that a selector fits.
func (b tab) value(format string, args ...any) string {
	b.t.Helper()
	expression := "($ => String(" + fmt.Sprintf(format, args...) + "))(selector => document.querySelector(selector))"
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](expression))
	if err != nil {
		b.t.Fatal(expression, ": ", err)
	}
	return text
}

// numbers evaluates an expression that gives numbers with commas or colons between them.
func (b tab) numbers(format string, args ...any) (numbers []float64) {
	b.t.Helper()
	for text := range strings.FieldsFuncSeq(b.value(format, args...), func(r rune) bool { return r == ',' || r == ':' }) {
		numbers = append(numbers, tracetest.Must(strconv.ParseFloat(text, 64)))
	}
	return numbers
}

func (b tab) holds(format string, args ...any) {
	b.t.Helper()
	if b.value(format, args...) != "true" {
		b.t.Errorf("at %s, it is not true that "+format, append([]any{b.value("location.hash")}, args...)...)
	}
}

// says checks that an element is shown, and has some texts.
func (b tab) says(selector string, texts ...string) {
	b.t.Helper()
	got := b.value(`$(%q)?.checkVisibility() && $(%[1]q).innerText.replace(/\s+/g, " ")`, selector)
	for _, text := range texts {
		if !strings.Contains(got, text) {
			b.t.Errorf("%s does not say %q, but: %s", selector, text, got)
		}
	}
}

// goTo opens an address, as a link in a mail would.
func (b tab) goTo(hash string) {
	b.t.Helper()
	tracetest.Must(0, chromedp.Do(b.ctx, chromedp.Navigate("about:blank")))
	b.do(chromedp.Navigate(b.file + "#" + hash))
}

// click clicks, with the mouse, the first shown element that fits a selector and has a text.
func (b tab) click(selector, text string) {
	b.t.Helper()
	at := b.numbers(`(e => {
		if (!e) throw new Error("nothing fits in: " + document.body.innerText);
		e.scrollIntoView({block: "center"});
		const r = e.getClientRects()[0];
		return [r.x + Math.min(r.width / 2, 20), r.y + r.height / 2];
	})([...document.querySelectorAll(%q)].find(e => e.checkVisibility() && e.textContent.includes(%q)))`, selector, text)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (b tab) clickAt(selector string, x, y float64) {
	b.t.Helper()
	corner := b.numbers(`(r => [r.x, r.y])($(%q).getBoundingClientRect())`, selector)
	b.do(chromedp.MouseClickXY(corner[0]+x, corner[1]+y))
}

func (b tab) drag(selector string, fromX, toX, y float64) {
	b.t.Helper()
	corner := b.numbers(`(r => [r.x, r.y])($(%q).getBoundingClientRect())`, selector)
	at := func(kind input.DispatchMouseEventType, x float64) chromedp.Action[chromedp.Void] {
		return chromedp.MouseEvent(kind, corner[0]+x, corner[1]+y, chromedp.Button("left"))
	}
	b.do(at(input.DispatchMouseEventTypeMousePressed, fromX), at(input.DispatchMouseEventTypeMouseMoved, toX), at(input.DispatchMouseEventTypeMouseReleased, toX))
}

func (b tab) press(keys string) {
	b.t.Helper()
	for _, key := range keys {
		b.do(chromedp.KeyEvent(string(key)))
	}
}

// chooses checks the chosen event, given as rank:position, and what the panel says of it. Key is "B" for the second run.
func (b tab) chooses(key, event string, texts ...string) {
	b.t.Helper()
	if got := b.value(`$("#chosen%s").dataset.call`, key); got != event {
		b.t.Errorf("the choice is %q, not %q: %s", got, event, b.value(`$("aside").innerText`))
	}
	b.says("#chosen"+key, texts...)
}

// pixels counts those of a canvas that have one of the style sheet's colours.
func (b tab) pixels(selector, colour string) int {
	b.t.Helper()
	return int(b.numbers(`(c => {
		const want = parseInt(getComputedStyle(c).getPropertyValue("--%s").slice(1), 16);
		const copy = new OffscreenCanvas(c.width, c.height).getContext("2d");
		copy.drawImage(c, 0, 0);
		const all = new DataView(copy.getImageData(0, 0, c.width, c.height).data.buffer);
		let n = 0;
		for (let at = 0; at < all.byteLength; at += 4) n += all.getUint32(at) === want * 256 + 255;
		return n;
	})($(%q))`, colour, selector)[0])
}

// search presses the key that leads to the search box, and then some others.
func (b tab) search(keys string) {
	b.t.Helper()
	b.press("/")
	b.value(`$("#search").select()`) // chromedp types the slash even if the page has taken its key
	b.press(keys)
	b.do(browser.Until(`document.getElementById("search").ariaBusy === "false"`))
}
