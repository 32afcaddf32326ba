package auditlog

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/mandated-ap2/mandated/sdjwt"
)

const (
	maxLineBytes  = 16 << 20
	progressEvery = 1000
)

// A Kind is a kind of [Finding]. docs/log.md explains each.
type Kind string

// The kinds of finding.
const (
	BadCheckpoint Kind = "bad_checkpoint"
	Malformed     Kind = "malformed"
	Edited        Kind = "edited"
	Deleted       Kind = "deleted"
	Reordered     Kind = "reordered"
	WrongRoot     Kind = "wrong_root"
	RolledBack    Kind = "rolled_back"
	OtherLog      Kind = "other_log"
	Numbering     Kind = "numbering"
	Budget        Kind = "budget"
)

// A Finding is one thing that is wrong with an export.
type Finding struct {
	Kind   Kind   `json:"kind"`
	Detail string `json:"detail"`
}

// A Summary counts what has been read. The export is sound if it ends with no Findings.
type Summary struct {
	Size     int64 `json:"size"` // of the export's checkpoint
	Events   int64 `json:"events"`
	Accounts int   `json:"accounts"`
	Mandates int   `json:"mandates"`
	Findings int64 `json:"findings"`
}

// An Audit says what to hold an export to, and whom to tell.
type Audit struct {
	Keys     sdjwt.KeySet
	Since    *Checkpoint // one saved earlier, if any
	Found    func(Finding)
	Progress func(Summary)
}

type auditor struct {
	Audit
	Summary
	head    Checkpoint
	tree    tree
	atSince tlog.Hash // the root at Since.Size
	next    int64     // the index that should come next
	altered alteration
	replay  *replay
}

// An alteration is an event that differs from the hash logged in its place.
type alteration struct {
	seq    int64
	logged tlog.Hash
}

// Verify reads an export once. It fails only if the input cannot be read, or is no export at all.
func (audit Audit) Verify(export io.Reader) (Summary, error) {
	lines := bufio.NewScanner(export)
	lines.Buffer(make([]byte, 1<<16), maxLineBytes)
	var first struct {
		Checkpoint string `json:"checkpoint"`
		Size       int64  `json:"size"`
	}
	if !lines.Scan() || json.Unmarshal(lines.Bytes(), &first, json.RejectUnknownMembers(true)) != nil || first.Checkpoint == "" {
		return Summary{}, cmp.Or(lines.Err(), errors.New("it is not an export of the log: its first line is not a checkpoint and a size"))
	}
	a := &auditor{Audit: audit}
	a.replay, a.atSince = newReplay(a.find), a.tree.root()
	var err error
	if a.head, err = OpenCheckpoint(first.Checkpoint, a.Keys); err != nil {
		a.find(BadCheckpoint, "%v", err)
		return a.Summary, nil
	}
	if a.Size = a.head.Size; first.Size != a.Size {
		a.find(Malformed, "line 1 has the size %d, and its checkpoint %d", first.Size, a.Size)
	}
	for number := 2; lines.Scan(); number++ {
		a.read(number, lines.Bytes())
	}
	if err := lines.Err(); err != nil {
		return a.Summary, err
	}
	a.finish()
	return a.Summary, nil
}

func (a *auditor) find(kind Kind, format string, args ...any) {
	a.Findings++
	a.Found(Finding{kind, fmt.Sprintf(format, args...)})
}

func (a *auditor) read(number int, text []byte) {
	var line Line
	if err := json.Unmarshal(text, &line, json.RejectUnknownMembers(true)); err != nil {
		a.find(Malformed, "line %d is not an entry: %.200s", number, err)
		return
	}
	a.place(line.Index)
	if a.tree.add(line.Hash); a.Since != nil && a.tree.size == a.Since.Size {
		a.atSince = a.tree.root()
	}
	a.readLeaf(&line)
	if a.Events++; a.Events%progressEvery == 0 {
		a.Progress(a.Summary)
	}
}

func (a *auditor) place(index int64) {
	switch {
	case index < a.next:
		a.find(Reordered, "entry %d comes after entry %d", index, a.next-1)
	case index > a.next:
		a.find(Deleted, "the export skips %s", span("entry", "entries", a.next, index-1))
	}
	a.next = max(a.next, index+1)
}

func span(one, many string, first, last int64) string {
	if first == last {
		return fmt.Sprintf("%s %d", one, first)
	}
	return fmt.Sprintf("%s %d to %d", many, first, last)
}

func (a *auditor) readLeaf(line *Line) {
	if line.Leaf == "" {
		a.find(Deleted, "entry %d was logged, and its event is gone", line.Index)
		return
	}
	leaf := []byte(line.Leaf)
	event, err := parseLeaf(leaf)
	if err != nil {
		a.find(Malformed, "entry %d: %.200s", line.Index, err)
		return
	}
	if tlog.RecordHash(leaf) != line.Hash {
		a.nameAlteration(line, event)
	}
	a.replay.apply(&event)
}

// nameAlteration tries the event under the number of the last altered one, which tells a move from an edit.
func (a *auditor) nameAlteration(line *Line, event Event) {
	moved := event
	if moved.Seq = a.altered.seq; tlog.RecordHash(moved.AppendLeaf(nil)) == a.altered.logged {
		a.find(Reordered, "entry %d, %s, was logged as its event %d", line.Index, event.name(), moved.Seq)
	} else {
		a.find(Edited, "entry %d, %s, is not what was logged", line.Index, event.name())
	}
	a.altered = alteration{event.Seq, line.Hash}
}

func (a *auditor) finish() {
	a.Accounts, a.Mandates = len(a.replay.lastSeq), a.replay.mandates.len()
	whole := a.tree.size == a.head.Size && a.tree.root() == a.head.Root
	if a.next < a.head.Size {
		a.find(Deleted, "the export ends without %s", span("entry", "entries", a.next, a.head.Size-1))
	} else if !whole {
		a.find(WrongRoot, "the export's %d hashes do not give the root that was signed for %d", a.tree.size, a.head.Size)
	}
	switch since := a.Since; {
	case since == nil:
	case since.Origin != a.head.Origin:
		a.find(OtherLog, "the saved checkpoint is of the log %q, and the export of %q", since.Origin, a.head.Origin)
	case since.Size > a.head.Size:
		a.find(RolledBack, "the saved checkpoint has %d entries, and the export only %d", since.Size, a.head.Size)
	case whole && a.atSince != since.Root:
		a.find(RolledBack, "the log's first %d entries are not those of the saved checkpoint: it was rolled back or rewritten", since.Size)
	}
}
