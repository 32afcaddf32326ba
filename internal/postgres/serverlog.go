package postgres

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	readyLine = "LOG:  database system is ready to accept connections"
	tailLines = 8
)

// A serverLog passes PostgreSQL's output to our log, and learns from it when
// the server is ready. One goroutine writes; tail is read after that ends.
type serverLog struct {
	log       *slog.Logger
	ready     chan struct{}
	markReady func()
	serving   atomic.Bool
	partial   []byte
	tail      []string
}

func newServerLog(log *slog.Logger) *serverLog {
	l := &serverLog{log: log, ready: make(chan struct{})}
	// The line comes again whenever PostgreSQL recovers from a crashed backend.
	l.markReady = sync.OnceFunc(func() {
		l.serving.Store(true)
		close(l.ready)
	})
	return l
}

func (l *serverLog) Write(p []byte) (int, error) {
	l.partial = append(l.partial, p...)
	for {
		line, rest, complete := bytes.Cut(l.partial, []byte("\n"))
		if !complete {
			return len(p), nil
		}
		l.record(string(line))
		l.partial = rest
	}
}

func (l *serverLog) record(line string) {
	l.tail = append(l.tail[max(0, len(l.tail)+1-tailLines):], line)
	l.log.Log(context.Background(), l.level(line), "postgres", "line", line)
	if line == readyLine {
		l.markReady()
	}
}

// level keeps the routine lines of starting and stopping out of sight. If
// either fails, its error quotes them.
func (l *serverLog) level(line string) slog.Level {
	switch {
	case !l.serving.Load():
		return slog.LevelDebug
	case strings.HasPrefix(line, "FATAL:"), strings.HasPrefix(line, "PANIC:"):
		return slog.LevelError
	default:
		return slog.LevelInfo
	}
}

func (l *serverLog) lastLines() string { return strings.Join(l.tail, "\n") }
