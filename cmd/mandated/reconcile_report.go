package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/internal/settlement"
)

// findings prints a report a line at a time, since it may have millions.
type findings struct {
	out     *bufio.Writer
	asJSON  bool
	started bool
}

const findingLayout = "%-7s  %-18s  %-43s  %s\n"

func newFindings(out io.Writer, asJSON bool) *findings {
	f := &findings{out: bufio.NewWriter(out), asJSON: asJSON}
	if asJSON {
		fmt.Fprint(f.out, `{"findings":[`)
	}
	return f
}

func (f *findings) add(found settlement.Finding) error {
	first := !f.started
	f.started = true
	if f.asJSON {
		return f.addJSON(found, first)
	}
	if first {
		fmt.Fprintf(f.out, findingLayout, "LINE", "FINDING", "ATTEMPT", "DETAIL")
	}
	line := "-"
	if found.File.Line != 0 {
		line = strconv.Itoa(found.File.Line)
	}
	_, err := fmt.Fprintf(f.out, findingLayout, line, found.Kind, cmp.Or(safe(found.Ledger.AttemptID), "-"), safe(found.Detail))
	return err
}

func (f *findings) addJSON(found settlement.Finding, first bool) error {
	text, err := json.Marshal(found)
	if err != nil {
		return err
	}
	if !first {
		fmt.Fprint(f.out, ",")
	}
	_, err = fmt.Fprint(f.out, "\n", safe(string(text)))
	return err
}

// end also closes a report that was cut short, which may tell of attempts that were resolved.
func (f *findings) end(s settlement.Summary, complete bool) error {
	switch {
	case f.asJSON:
		text, err := json.Marshal(s)
		if err != nil {
			return err
		}
		fmt.Fprintf(f.out, "\n],\"summary\":%s,\"complete\":%t}\n", text, complete)
	case complete:
		fmt.Fprintf(f.out, "Rows %d, skipped %d, attempts in the period %d; agreed %d, resolved %d, differences %d\n",
			s.Rows, s.Skipped, s.Attempts, s.Agreed, s.Resolved, s.Differences)
	}
	return f.out.Flush()
}
