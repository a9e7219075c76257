// Package browser starts the headless Chromium in which tests and benchmarks open reports.
package browser

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/chromedp/chromedp"
)

// Start returns the context of a new browser's tab, and the function that ends the browser.
func Start(ctx context.Context, program string) (context.Context, context.CancelFunc, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.WindowSize(1400, 1000), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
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
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			if holds, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+expression+")")); holds || err != nil {
				return err
			}
		}
		return fmt.Errorf("it never came true that %s", expression)
	})
}

// Settled waits for a report to have painted what its address says.
func Settled() chromedp.Action[chromedp.Void] { return Until(`document.body.ariaBusy === "false"`) }
