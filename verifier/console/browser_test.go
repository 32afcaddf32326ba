package console_test

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier/api"
)

type browser struct {
	t    *testing.T
	ctx  context.Context
	root string
}

func chromium(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "" {
		t.Skip("the browser tests need chromium on PATH")
	}
	t.Fatal("CI is set, and chromium is not on PATH")
	return ""
}

func openBrowser(t *testing.T, url string) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium(t)),
		chromedp.WSURLReadTimeout(time.Minute), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	for _, flag := range []string{"disable-background-networking", "disable-component-update", "disable-sync", "no-first-run", "disable-quic", "disable-gpu"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return &browser{t, ctx, url + "/console"}
}

// load takes steps of which the last loads a page.
func (b *browser) load(status int64, steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	response, err := chromedp.RunResponse(b.ctx, steps...)
	if err != nil {
		b.t.Fatal(err)
	}
	if response.Status != status {
		b.t.Fatalf("%s has status %d, want %d", response.URL, response.Status, status)
	}
}

func (b *browser) open(path string) {
	b.t.Helper()
	b.load(http.StatusOK, chromedp.Navigate(b.root+path))
}

func (b *browser) shows(parts ...string) {
	b.t.Helper()
	contains(b.t, evaluate[string](b, `document.body.innerText`), parts...)
}

func evaluate[T any](b *browser, expression string) T {
	return must(chromedp.Run(b.ctx, chromedp.Evaluate[T](expression)))
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

func fill(name, text string) chromedp.Action[chromedp.Void] {
	return chromedp.SetValue(chromedp.CSS("[name="+name+"]"), text)
}

func enter(name string) chromedp.Action[chromedp.Void] {
	return chromedp.SendKeys(chromedp.CSS("[name="+name+"]"), "\r")
}

// act follows a page's link to an action, and confirms it with a note.
func (b *browser) act(page, action, note string, steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.open(page)
	b.load(http.StatusOK, click(`a[href$="/`+action+`"]`))
	b.load(http.StatusOK, append(steps, fill("note", note), click("main button.primary"))...)
}

func TestInABrowser(t *testing.T) {
	s := newScene(t)
	b := openBrowser(t, s.URL)
	messages := chromedp.Console(b.ctx)

	b.open("/exceptions")
	b.load(http.StatusUnauthorized, fill("key", "mandated_wrong"), enter("key"))
	b.shows("The API key is not known.")
	b.load(http.StatusOK, fill("key", s.Admin.Key), enter("key"))
	b.shows("Unknown too long")
	if cookie := evaluate[string](b, `document.cookie`); cookie != "" {
		t.Errorf("a script can read the cookie %q", cookie)
	}

	b.tabs()
	b.searches(s)
	b.fitsAPhone(s)
	b.acts(s)
	b.load(http.StatusOK, click(".who button"))
	b.open("/attempts")
	b.shows("Sign in")

	const last = "the end of the test"
	evaluate[bool](b, `console.log("`+last+`"), true`)
	for message, err := range messages {
		switch {
		case err != nil:
			t.Fatal(err)
		case message.Text == last:
			return
		case message.Source == "security", message.IsException(), strings.Contains(message.Text, "404"):
			t.Errorf("the browser reported: %s", message)
		}
	}
}

// tabs skips the navigation by keyboard, and reaches the page's first control.
func (b *browser) tabs() {
	for _, step := range []struct{ keys, focus string }{{"\t", "a.skip"}, {"\r", "main"}, {"\t", "select[name=open]"}} {
		must(chromedp.Run(b.ctx, chromedp.KeyEvent(step.keys)))
		must(chromedp.Run(b.ctx, chromedp.WaitVisible(chromedp.CSS(step.focus+":focus"))))
	}
}

func (b *browser) searches(s *scene) {
	for text, want := range map[string]string{
		"pay_1": "€1,038.20 to", s.paid.TransactionID: "€1,038.20 to", s.paid.References.JWT: "€1,038.20 to",
		s.mandate: "Mandate for €1,200.00", hostile: "€5.00", "nobody": "Nothing has this name",
	} {
		b.load(http.StatusOK, fill("q", text), enter("q"))
		b.shows(want)
	}
}

func (b *browser) fitsAPhone(s *scene) {
	must(chromedp.Run(b.ctx, chromedp.EmulateViewport(360, 740)))
	for name, path := range s.pages() {
		b.open(path)
		if strings.HasPrefix(name, "hostile") {
			b.shows(hostile)
		}
		// Cards clip what is too wide, so each is measured as well as the page.
		const wide = `[document.documentElement, ...document.querySelectorAll(".card")].filter(e => e.scrollWidth > e.clientWidth).length`
		if n := evaluate[int](b, wide); n > 0 {
			b.t.Errorf("%s: %d parts are too wide for a phone", name, n)
		}
		if n := evaluate[int](b, `document.querySelectorAll("script, style, [style], [onerror]").length`); n > 0 {
			b.t.Errorf("%s has %d scripts or inline styles", name, n)
		}
	}
}

func (b *browser) acts(s *scene) {
	b.act("/attempts/"+s.inReview.ID, "review", hostile+" is known", click("[name=approve][value=true]"))
	b.shows("Your decision is recorded.", "Pending", hostile+" is known")

	b.act("/exceptions", "close", "Asked the processor")
	b.shows("The exception is closed.", "Asked the processor")

	b.open(s.pages()["resolve"])
	b.load(http.StatusBadRequest, click("[value=succeeded]"), fill("note", "Seen in its dashboard"), click("main button.primary"))
	b.shows("is required when the outcome is succeeded")
	b.load(http.StatusOK, fill("payment_id", "pay_2"), enter("payment_id"))
	b.shows("The attempt is resolved.", "Succeeded", "pay_2", "Seen in its dashboard")

	b.act("/mandates/"+s.mandate, "revoke", "Phone stolen")
	b.shows("The mandate is revoked.", "Revoked", "Phone stolen")

	b.act("", "pause", "Incident 12")
	b.shows("Payments are paused.")
	s.Agent.Post("/v1/presentations", s.Order(s.Allow(1_00), 1_00)).Problem(http.StatusServiceUnavailable, "paused")
	events := st.Read[api.Events](s.Auditor.Get("/v1/history")).Events
	contains(b.t, events[len(events)-1].Note, "Incident 12")
	b.act("", "pause", "Over")
	b.shows("Taking payments")
}
