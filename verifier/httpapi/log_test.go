package httpapi_test

import (
	"bytes"
	"errors"
	"net/http"
	"testing"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/mandated-ap2/mandated/internal/auditlog"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

func TestLogCallsAgreeWithEachOther(t *testing.T) {
	s, ctx := start(t), t.Context()
	succeeds := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	c, err := client.New(client.Config{URL: s.URL, Key: s.Auditor.Key})
	succeeds(err)
	keys, errKeys := c.SigningKeys(ctx)
	saved, errSaved := c.LogCheckpoint(ctx)
	held := s.Hold(s.Allow(60_00), 38_20)
	inclusion, err := c.LogInclusion(ctx, api.InclusionQuery{Account: st.Account, Seq: 2})
	succeeds(errKeys, errSaved, err)

	before, errBefore := auditlog.OpenCheckpoint(saved.Checkpoint, keys)
	after, errAfter := auditlog.OpenCheckpoint(inclusion.Checkpoint, keys)
	event, errEvent := after.Vouch(auditlog.Entry(inclusion.Entry))
	consistency, err := c.LogConsistency(ctx, api.ConsistencyQuery{From: before.Size, To: after.Size})
	succeeds(errBefore, errAfter, errEvent, err, tlog.CheckTree(consistency.Proof, after.Size, after.Root, before.Size, before.Root))
	equal(t, "attempt", event.AttemptID, held.Attempt.ID)
	equal(t, "size", after.Size, saved.Size+1)

	var export bytes.Buffer
	succeeds(c.ExportLog(ctx, &export))
	equal(t, "lines", int64(bytes.Count(export.Bytes(), []byte("\n"))), after.Size+1)
	lacks(t, "the export", export.String(), held.Token, st.Credential, s.Admin.Key, s.Agent.Key, s.Auditor.Key)
	s.Auditor.Get("/v1/log/inclusion?seq=1").Is(http.StatusOK) // the service's own
}

func TestLogCallsRefuseBadInputAndNarrowKeys(t *testing.T) {
	s := start(t)
	for _, call := range []string{
		"inclusion?account=alice", "inclusion?account=alice&seq=-1", "inclusion?account=%00&seq=1", "inclusion?seq=one",
		"consistency", "consistency?from=0&to=1", "consistency?from=2&to=1", "consistency?from=1&to=9223372036854775807", "export?since=1",
	} {
		s.Auditor.Get("/v1/log/"+call).Problem(http.StatusBadRequest, "bad_request")
	}
	s.Auditor.Get("/v1/log/inclusion?account=nobody&seq=9223372036854775807").Problem(http.StatusNotFound, "not_found")
	confined := s.NewClient(api.KeySettings{Role: api.Auditor, Client: "branch", Account: st.Account})
	for _, call := range []string{"checkpoint", "inclusion?account=alice&seq=1", "consistency?from=1&to=1", "export"} {
		s.Admin.Get("/v1/log/" + call).Is(http.StatusOK)
		s.Anonymous.Get("/v1/log/" + call).Is(http.StatusUnauthorized)
		for _, c := range []*st.Client{confined, s.Agent, s.Processor} {
			c.Get("/v1/log/" + call).Is(http.StatusForbidden)
		}
	}
}
