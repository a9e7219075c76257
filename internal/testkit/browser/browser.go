// Package browser starts the headless browsers in which tests and benchmarks open reports.
package browser

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

// Program returns the path of a browser. With -short the test skips.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	if testing.Short() {
		tb.Skip("a browser takes too long for -short")
	}
	return sharedtest.Program(tb, name)
}

// Await evaluates an expression in the page, and waits for it if it is a promise.
func Await[T any](ctx context.Context, expression string) (T, error) {
	return chromedp.Run(ctx, chromedp.Evaluate[T](expression, func(p *runtime.EvaluateParams) { p.AwaitPromise = new(true) }))
}

// Start returns the context of a new Chromium's tab, and the function that ends the browser.
func Start(ctx context.Context, program string) (context.Context, context.CancelFunc, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.WindowSize(1400, 1000),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium does not start as root otherwise
	}
	ctx, endBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, endTab := chromedp.NewContext(ctx)
	return ctx, func() { endTab(); endBrowser() }, chromedp.Do(ctx, chromedp.Navigate("about:blank"))
}

// Until waits for an expression in the page to be true.
func Until(expression string) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(3 * time.Millisecond) {
			if holds, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+expression+")")); holds || err != nil {
				return err
			}
		}
		return fmt.Errorf("it never came true that %s", expression)
	})
}

// Settled waits for a report to have painted what its address says.
func Settled() chromedp.Action[chromedp.Void] { return Until(`document.body.ariaBusy === "false"`) }
