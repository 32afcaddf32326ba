package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/sandbox"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

// A session is one run of a command that calls the service.
type session struct {
	*client.Client
	ctx     context.Context
	cmd     *cobra.Command
	args    []string
	sandbox sandbox.Folder // "" for a real service
}

// open finds the service, and a key for the role.
func (c *connection) open(cmd *cobra.Command, role api.Role, args ...string) (*session, error) {
	t, err := c.resolve(cmd, role)
	if err != nil {
		return nil, err
	}
	service, err := client.New(t.Config)
	if err != nil {
		return nil, misuse{err}
	}
	if t.sandbox != "" {
		fmt.Fprintf(cmd.ErrOrStderr(), "Using the sandbox at %s\n", t.URL)
	}
	return &session{Client: service, ctx: cmd.Context(), cmd: cmd, args: args, sandbox: t.sandbox}, nil
}

// loadTokens replaces each path that is not empty with the token in that file.
func (s *session) loadTokens(paths ...*string) (err error) {
	for _, path := range paths {
		if *path == "" {
			continue
		}
		if *path, err = readToken(s.cmd, *path); err != nil {
			return err
		}
	}
	return nil
}
