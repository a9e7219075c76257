package report

import (
	"fmt"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/browser"
)

func TestOpeningSearchingZoomingAndBackInFirefox(t *testing.T) {
	type object = map[string]any
	const enter, arrowRight = "\ue007", "\ue014"
	f := browser.StartFirefox(t)
	until := func(condition string) {
		t.Helper()
		script := fmt.Sprintf(`const $ = selector => document.querySelector(selector), [done] = arguments, deadline = Date.now() + 20000;
			const poll = () => document.body.ariaBusy === "false" && (%s) ? done("") :
				Date.now() > deadline ? done(location.hash + "\n" + document.body.innerText) : setTimeout(poll, 10);
			poll();`, condition)
		if page := f.Do("ExecuteAsyncScript", object{"script": script}); page != "" {
			t.Fatalf("it never came true that %s, at %s", condition, page)
		}
	}
	press := func(keys string) {
		var actions []object
		for _, key := range keys {
			actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
		}
		f.Do("PerformActions", object{"actions": []object{{"type": "key", "id": "keys", "actions": actions}}})
	}
	click := func(selector string) {
		for _, id := range f.Do("FindElement", object{"using": "css selector", "value": selector}).(object) {
			f.Do("ElementClick", object{"id": id})
		}
	}

	f.Do("SetWindowRect", object{"width": 1200, "height": 900})
	f.Do("Navigate", object{"url": "file://" + writeReport(t, []any{condense(t, slowRing(t, 40))}, mostEvents)})
	until(`$("#answer").innerText.includes("Rank 2 works longer") && $("#passes").width > 600`)
	press("/recv halo.c" + enter)
	until(`$("#chosen").dataset.call === "0:53" && $("#chosen").innerText.includes("239.0 ms")`)
	press("0")
	until(`$("#range").innerText === "4.20 s of 4.20 s"`)
	press("++")
	until(`$("#range").innerText === "1.87 s of 4.20 s"`)
	press("c" + arrowRight)
	until(`$("#chosen").dataset.call === "2:53" && $("#range").innerText === "1.87 s of 4.20 s"`)
	click("#tabs a:nth-child(3)")
	until(`$("#node").innerText.includes("Recv ← 1")`)
	click("#zoom-in")
	until(`$("#zoom").innerText === "150%"`)
	f.Do("Back", object{})
	until(`!$("#timeline").hidden && $("#chosen").dataset.call === "2:53" && $("#range").innerText === "1.87 s of 4.20 s"`)
	f.Do("Back", object{})
	until(`$("#chosen").dataset.call === "0:53"`)
}
