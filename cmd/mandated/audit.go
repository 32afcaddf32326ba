package main

import (
	"bytes"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/time/rate"

	"github.com/mandated-ap2/mandated/verifier/api"
)

func newAudit() *cobra.Command {
	export := auditCall("export", "Print the whole log, as JSON Lines", "log.jsonl", func(s *session) error {
		return s.ExportLog(s.ctx, io.MultiWriter(s.cmd.OutOrStdout(), &exportProgress{show: progressOf(s.cmd)}))
	})
	export.Flags().Lookup("timeout").Hidden = true // an export is sent once
	return commandGroup("audit", "Save checkpoints of the audit log, export it, and verify it offline",
		auditCall("checkpoint", "Print a signed checkpoint, to keep where the service cannot reach it", "checkpoint.txt", printCheckpoint),
		export,
		newAuditVerify(),
	)
}

// auditCall is a command whose output is a file to keep.
func auditCall(name, short, file string, call func(*session) error) *cobra.Command {
	var service connection
	cmd := &cobra.Command{
		Use: name, Short: short, Example: fmt.Sprintf("  mandated audit %s > %s", name, file),
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := service.open(cmd, api.Admin)
			if err != nil {
				return err
			}
			return call(s)
		},
	}
	service.addFlags(cmd)
	return cmd
}

func printCheckpoint(s *session) error {
	head, err := s.LogCheckpoint(s.ctx)
	if err == nil {
		_, err = io.WriteString(s.cmd.OutOrStdout(), head.Checkpoint)
	}
	return err
}

// progressOf returns a function that prints to standard error once a second, from a second on.
func progressOf(cmd *cobra.Command) func(format string, args ...any) {
	limiter := rate.NewLimiter(rate.Every(time.Second), 1)
	limiter.Allow()
	return func(format string, args ...any) {
		if limiter.Allow() {
			fmt.Fprintf(cmd.ErrOrStderr(), format+"\n", args...)
		}
	}
}

type exportProgress struct {
	show  func(format string, args ...any)
	lines int
}

func (p *exportProgress) Write(text []byte) (int, error) {
	p.lines += bytes.Count(text, []byte("\n"))
	p.show("Exported %d events", max(0, p.lines-1))
	return len(text), nil
}
