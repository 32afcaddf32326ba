package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// step matches a block of commands, and the block of their output if one follows.
var step = regexp.MustCompile("```sh\n(mandated [^`]*)```(?:\n\n```text\n([^`]*)```)?")

func TestQuickStart(t *testing.T) {
	s := newShell(t)
	s.serve("--sandbox")
	for _, name := range []string{"../../docs/start.md", "../../README.md"} {
		page, err := os.ReadFile(name)
		steps := step.FindAllStringSubmatch(string(page), -1)
		if len(steps) == 0 {
			t.Fatalf("%s has no commands: %v", name, err)
		}
		for _, blocks := range steps {
			s.ok(blocks[1], strings.Split(blocks[2], "\n")...)
		}
	}
}
