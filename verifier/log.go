package verifier

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/mandated-ap2/mandated/internal/auditlog"
	"github.com/mandated-ap2/mandated/internal/sequencer"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// Short rounds keep a busy service's slowest replies short too.
const sequenceInterval = 100 * time.Millisecond

// LogLag returns how long the oldest event that is not in the audit log has waited, or 0 if there is none.
func (s *Service) LogLag(ctx context.Context) (time.Duration, error) {
	return s.auditLog.Lag(ctx, s.config.Now())
}

// LogCheckpoint signs a checkpoint that covers every event committed before the call.
func (s *Service) LogCheckpoint(ctx context.Context) (api.LogCheckpoint, error) {
	if err := s.auditLog.Sequence(ctx); err != nil {
		return api.LogCheckpoint{}, logProblem(err)
	}
	head, err := s.auditLog.Head(ctx)
	if err != nil {
		return api.LogCheckpoint{}, logProblem(err)
	}
	text, err := s.signCheckpoint(ctx, head)
	return api.LogCheckpoint{Checkpoint: text, Size: head.Size}, err
}

// prove returns a signed checkpoint and, in the order of seqs, an entry under it for
// each of an account's events, with its texts. It sequences them first if it must.
func (s *Service) prove(ctx context.Context, account string, seqs []int64) (checkpoint string, entries []auditlog.Entry, err error) {
	head, entries, err := s.auditLog.Prove(ctx, account, seqs)
	if err != nil {
		return "", nil, logProblem(err)
	}
	checkpoint, err = s.signCheckpoint(ctx, head)
	return checkpoint, entries, err
}

// LogInclusion proves that an event is in the audit log.
func (s *Service) LogInclusion(ctx context.Context, _ Caller, query api.InclusionQuery) (api.Inclusion, error) {
	checkpoint, entries, err := s.prove(ctx, query.Account, []int64{query.Seq})
	if err != nil {
		return api.Inclusion{}, orNotFound(err, fmt.Sprintf("event %d of account", query.Seq), query.Account)
	}
	return api.Inclusion{Checkpoint: checkpoint, Entry: api.LogEntry(entries[0])}, nil
}

// LogConsistency proves that one checkpoint extends another.
func (s *Service) LogConsistency(ctx context.Context, _ Caller, query api.ConsistencyQuery) (api.Consistency, error) {
	head, err := s.auditLog.Head(ctx)
	switch {
	case err != nil:
		return api.Consistency{}, logProblem(err)
	case query.From > query.To || query.To > head.Size:
		return api.Consistency{}, api.BadRequest("from (%d) must not be above to (%d), nor to above the log's size (%d)", query.From, query.To, head.Size)
	}
	proof, err := s.auditLog.ProveConsistency(ctx, query.From, query.To)
	return api.Consistency{Proof: proof}, logProblem(err)
}

// ExportLog writes a checkpoint and then every entry that it covers, as JSON Lines, a page at a time.
func (s *Service) ExportLog(ctx context.Context, w io.Writer) error {
	head, err := s.LogCheckpoint(ctx)
	if err != nil {
		return err
	}
	if err := auditlog.WriteLines(w, head); err != nil {
		return err
	}
	return logProblem(s.auditLog.Export(ctx, head.Size, func(page []auditlog.Line) error { return auditlog.WriteLines(w, page...) }))
}

func logProblem(err error) error {
	if errors.Is(err, sequencer.ErrDamaged) {
		return api.NewProblem(http.StatusInternalServerError, "log_damaged", "%s", err)
	}
	return err
}
