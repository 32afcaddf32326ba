package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/verifier/api"
)

func newPause(verb, short string, paused bool) *cobra.Command {
	return online[api.Pause]{
		use: verb, short: short, example: "  mandated " + verb, role: api.Admin,
		call: func(s *session) (api.Pause, error) { return s.SetPause(s.ctx, paused) },
		show: func(out *sheet, p api.Pause) { out.field("Paused", strconv.FormatBool(*p.Paused)) },
	}.command()
}
