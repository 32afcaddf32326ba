package settlement

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"time"

	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

const (
	rowsAtOnce = 5000
	pageSize   = 1000
)

// A Job is one processor's file for one period.
type Job struct {
	Service   *client.Client
	Processor string    // a processor's key needs none
	From, To  time.Time // From is included, To is not
	Source    string    // the file's name, for the history of what it resolves
	Progress  func(Summary)
}

// A Summary counts the work so far.
type Summary struct {
	Rows        int `json:"rows"`
	Skipped     int `json:"skipped"`  // totals, notes and ignored kinds of row
	Attempts    int `json:"attempts"` // the processor's, in the period
	Agreed      int `json:"agreed"`   // rows
	Resolved    int `json:"resolved"`
	Differences int `json:"differences"`
}

// A Comparison is a whole file matched against the ledger. What does not plainly agree
// waits in a temporary file, since a later row can change the verdict and memory must not depend on it.
type Comparison struct {
	job                Job
	summary            Summary
	attempts, payments tallies
	spool              *os.File
}

// Compare reads the file to its end and the ledger's period, and changes nothing.
func Compare(ctx context.Context, file *Reader, job Job) (*Comparison, error) {
	spool, err := os.CreateTemp("", "mandated-reconcile-")
	if err != nil {
		return nil, err
	}
	c := &Comparison{job: job, attempts: tallies{}, payments: tallies{}, spool: spool}
	if err := errors.Join(os.Remove(spool.Name()), c.fill(ctx, file)); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Close frees the temporary file.
func (c *Comparison) Close() error { return c.spool.Close() }

func (c *Comparison) fill(ctx context.Context, file *Reader) error {
	buffer := bufio.NewWriter(c.spool)
	later := gob.NewEncoder(buffer)
	if err := c.matchRows(ctx, file, later); err != nil {
		return err
	}
	if err := c.findUnlisted(ctx, later); err != nil {
		return err
	}
	return buffer.Flush()
}

func (c *Comparison) matchRows(ctx context.Context, file *Reader, later *gob.Encoder) error {
	for {
		rows, err := file.read(rowsAtOnce)
		if c.summary.Skipped = file.skipped; err != nil || len(rows) == 0 {
			return err
		}
		matches, err := c.find(ctx, rows)
		if err != nil {
			return err
		}
		for _, m := range matches {
			if c.count(m); len(c.judge(m)) == 0 {
				c.summary.Agreed++
			} else if err := later.Encode(m); err != nil {
				return err
			}
		}
		c.job.Progress(c.summary)
	}
}

func (c *Comparison) count(m match) {
	c.summary.Rows++
	for _, charge := range m.Charges {
		c.attempts.add(charge.AttemptID, m.Row, len(m.Charges) > 1 || !m.Row.fits(charge.Amount))
	}
	c.payments.add(m.Row.PaymentID, m.Row, len(m.Charges) == 0 && m.Row.Status != refund)
}

// findUnlisted finds the period's attempts that took money, or may have, and have no row but for refunds.
func (c *Comparison) findUnlisted(ctx context.Context, later *gob.Encoder) error {
	query := api.ChargeQuery{Processor: c.job.Processor, From: c.job.From, To: c.job.To, Page: api.Page{Limit: new(pageSize)}}
	for {
		page, err := c.job.Service.Charges(ctx, query)
		if err != nil {
			return err
		}
		for _, charge := range page.Charges {
			if t := c.attempts.of(charge.AttemptID); t.definite() || t.has(markPending) || expected[charge.State] == failed {
				continue
			}
			if err := later.Encode(match{Charges: []api.Charge{charge}}); err != nil {
				return err
			}
		}
		c.summary.Attempts += len(page.Charges)
		c.job.Progress(c.summary)
		if page.Next == nil {
			return nil
		}
		query.Cursor = *page.Next
	}
}

// Report hands over each finding: the rows' in the file's order, and then the attempts
// with no row. With apply it resolves what the file proves. Call it once.
func (c *Comparison) Report(ctx context.Context, apply bool, emit func(Finding) error) (Summary, error) {
	if _, err := c.spool.Seek(0, io.SeekStart); err != nil {
		return c.summary, err
	}
	for waiting := gob.NewDecoder(c.spool); ctx.Err() == nil; {
		var m match
		err := waiting.Decode(&m)
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = c.report(ctx, m, apply, emit)
		}
		if err != nil {
			return c.summary, err
		}
	}
	return c.summary, ctx.Err()
}

func (c *Comparison) report(ctx context.Context, m match, apply bool, emit func(Finding) error) (err error) {
	findings := c.judge(m)
	if len(findings) == 1 && findings[0].Kind == resolvable {
		if findings, err = c.settle(ctx, m, findings[0], apply); err != nil {
			return err
		}
	}
	if len(findings) == 0 {
		c.summary.Agreed++
	}
	for _, f := range findings {
		if f.Kind == resolved {
			c.summary.Resolved++
		} else {
			c.summary.Differences++
		}
		if err := emit(f); err != nil {
			return err
		}
	}
	return nil
}
