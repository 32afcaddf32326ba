package agenttools_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/agenttools"
	"github.com/mandated-ap2/mandated/internal/keyfile"
	"github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/internal/stripe"
	"github.com/mandated-ap2/mandated/internal/stripetest"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/client"
	"github.com/mandated-ap2/mandated/verifier/httpapi"
)

const childVariable = "AGENTTOOLS_TEST_CHILD"

// A child is this test binary, run as an agent or a service that sends itself SIGKILL at one step.
type child struct {
	// Step is part of a request of the agent's, or of a statement of the service's.
	Step  string
	After bool
	Now   time.Time

	ServiceURL, APIKey, AgentKey, Mandate string // for an agent
	DatabaseURL, StripeURL                string // for a service
}

func (w *world) command(c child) *exec.Cmd {
	c.Now = w.Clock.Now()
	cmd := exec.CommandContext(w.t.Context(), must(os.Executable()))
	cmd.Env, cmd.Stderr = append(os.Environ(), childVariable+"="+string(must(json.Marshal(c)))), os.Stderr
	return cmd
}

func runChild(settings string) {
	var c child
	if err := json.Unmarshal([]byte(settings), &c); err != nil {
		panic(err)
	}
	if c.DatabaseURL != "" {
		panic(c.serve())
	}
	_ = c.agent().Run(context.Background(), &mcp.StdioTransport{}) // the test checks how the process ends
}

func (c child) reach(step string, after bool) {
	if c.Step != "" && after == c.After && strings.Contains(step, c.Step) {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
}

func (c child) agent() *mcp.Server {
	return must(agenttools.NewServer(agenttools.Config{
		Service: must(client.New(client.Config{URL: c.ServiceURL, Key: c.APIKey, Transport: c})),
		Account: servicetest.Account, Now: fixtures.Stopped(c.Now), Log: slog.New(slog.DiscardHandler),
		Signer: agenttools.Signer{Key: must(keyfile.Private([]byte(c.AgentKey))), Mandate: c.Mandate, Audience: fixtures.Audience},
	}))
}

func (c child) RoundTrip(r *http.Request) (*http.Response, error) {
	step := r.Method + " " + r.URL.Path
	c.reach(step, false)
	defer c.reach(step, true)
	return http.DefaultTransport.RoundTrip(r)
}

func (c child) serve() error {
	ctx, log := context.Background(), slog.New(slog.DiscardHandler)
	database := must(pgxpool.ParseConfig(c.DatabaseURL))
	database.ConnConfig.Tracer = c
	service := must(verifier.Start(ctx, must(pgxpool.NewWithConfig(ctx, database)), verifier.Config{
		AdminKey: verifier.NewAPIKey(), SigningKey: fixtures.NewKey(sdjwt.ES256), Now: fixtures.Stopped(c.Now), Log: log, TokenTTL: tokenLife,
		NewCharger: stripe.Config{URL: c.StripeURL, APIKey: stripetest.APIKey, Payees: []string{mandate.AllPayees}}.Start,
	}))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	fmt.Println("http://" + listener.Addr().String())
	return httpapi.Serve(ctx, listener, httpapi.New(service, log), log)
}

type statement struct{}

func (c child) TraceQueryStart(ctx context.Context, _ *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	c.reach(query.SQL, false)
	return context.WithValue(ctx, statement{}, query.SQL)
}

func (c child) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryEndData) {
	sql, _ := ctx.Value(statement{}).(string) // a batch has none
	c.reach(sql, true)
}
