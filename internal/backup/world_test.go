package backup_test

import (
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/backup"
	"github.com/mandated-ap2/mandated/internal/pgtest"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var quiet = slog.New(slog.DiscardHandler)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

// placeOf pairs a database with a data folder that holds one key.
func placeOf(t *testing.T, databaseURL string) backup.Place {
	place := backup.Place{DataDir: t.TempDir(), DatabaseURL: databaseURL, Log: quiet}
	write(t, filepath.Join(place.DataDir, "some.key"), []byte("secret\n"))
	return place
}

func emptyPlace(t *testing.T) backup.Place {
	return backup.Place{DataDir: filepath.Join(t.TempDir(), "new"), DatabaseURL: pgtest.EmptyURL(t, "UTF8"), Log: quiet}
}

func take(t *testing.T, databaseURL string) (file string) {
	t.Helper()
	file = filepath.Join(t.TempDir(), "backup.zip")
	if _, err := backup.Take(t.Context(), placeOf(t, databaseURL), file); err != nil {
		t.Fatal(err)
	}
	return file
}

// restore starts a service on a backup of s, with the same cast, clock and clients.
func restore(t *testing.T, s *st.Service, file string, moved bool) (*st.Service, *backup.Restored) {
	t.Helper()
	to := emptyPlace(t)
	restored, err := backup.Restore(t.Context(), file, to, moved)
	if err != nil {
		t.Fatal(err)
	}
	elsewhere := *s
	elsewhere.Database = &st.Database{URL: to.DatabaseURL}
	return elsewhere.Replica(), restored
}

func resume(s *st.Service) {
	s.Admin.Put("/v1/pause", api.Pause{Paused: new(false)}).Is(http.StatusOK)
}

func wantState(t *testing.T, s *st.Service, held api.Decision, want budget.State) {
	t.Helper()
	if got := st.Read[api.Attempt](s.Admin.Get(st.Path("/v1/attempts", held.Attempt.ID))).State; got != string(want) {
		t.Errorf("the attempt that was %s is %s; want %s", held.Attempt.State, got, want)
	}
}

func wantClean(t *testing.T, s *st.Service) {
	t.Helper()
	err := verifier.CheckDatabase(t.Context(), s.Database.Pool, func(update api.CheckUpdate) error {
		if update.Difference != nil {
			t.Errorf("check: %+v", *update.Difference)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v; want an error with %q", err, want)
	}
}
