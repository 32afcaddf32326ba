package backup_test

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/mandated-ap2/mandated/internal/backup"
	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/internal/postgres"
	"github.com/mandated-ap2/mandated/internal/replica"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier"
)

const countTables = `SELECT count(*) FROM pg_tables WHERE schemaname = 'public'`

func namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // no folder, no names
	for _, entry := range entries {
		if entry.Name() != postgres.LockFile {
			names = append(names, entry.Name())
		}
	}
	return names
}

// edited returns a well-formed archive in which one entry's text is changed.
func edited(file, entry, pattern, replacement string) []byte {
	in := must(zip.OpenReader(file))
	defer in.Close()
	var content bytes.Buffer
	out := zip.NewWriter(&content)
	for _, f := range in.File {
		text := must(io.ReadAll(must(f.Open())))
		if f.Name == entry {
			text = regexp.MustCompile(pattern).ReplaceAllLiteral(text, []byte(replacement))
		}
		must(must(out.Create(f.Name)).Write(text))
	}
	must(0, out.Close())
	return content.Bytes()
}

func flipped(file, entry string) []byte {
	in, content := must(zip.OpenReader(file)), must(os.ReadFile(file))
	defer in.Close()
	f := in.File[slices.IndexFunc(in.File, func(f *zip.File) bool { return f.Name == entry })]
	content[must(f.DataOffset())+int64(f.CompressedSize64/3)] ^= 1
	return content
}

func TestBadBackupLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	s.Hold(s.Allow(60_00), 38_20)
	file, to := take(t, s.Database.URL), emptyPlace(t)
	whole, pool := must(os.ReadFile(file)), pgtest.Connect(t, to.DatabaseURL)
	for _, c := range []struct {
		content []byte
		want    string
	}{
		{nil, "is not a backup"},
		{whole[:len(whole)/2], "cut short"},
		{whole[:len(whole)-1], "cut short"},
		{flipped(file, "tables/events"), "cannot be restored: tables/events"},
		{flipped(file, "keys/some.key"), "cannot be restored: keys/some.key"},
		{flipped(file, "manifest.json"), "cannot be restored: manifest.json"},
		{edited(file, "manifest.json", `(?s).+`, `{}`), "not one that 'mandated backup' wrote"},
		{edited(file, "manifest.json", `"format": 1`, `"format": 2`), "format is version 2"},
		{edited(file, "manifest.json", `"schema": \d+`, `"schema": 9999`), "version 9999, newer"},
		{edited(file, "manifest.json", `"some.key"`, `"../some.key"`), "not the name of a key file"},
		{edited(file, "tables/attempts", `(?s).+`, ``), "it has 0 rows, and the manifest says 1"},
		{edited(file, "tables/attempts", "\tpending\t", "\tlost\t"), "attempts_state_is_known"},
	} {
		bad := filepath.Join(t.TempDir(), "bad.zip")
		write(t, bad, c.content)
		_, err := backup.Restore(t.Context(), bad, to, false)
		wantError(t, err, c.want)
		if files, tables := namesIn(to.DataDir), number(t, pool, countTables); len(files) > 0 || tables > 0 {
			t.Fatalf("%q left the files %v and %d tables", c.want, files, tables)
		}
	}
	must(backup.Restore(t.Context(), file, to, false))
	key := filepath.Join(to.DataDir, "some.key")
	if text, mode := must(os.ReadFile(key)), must(os.Stat(key)).Mode(); string(text) != "secret\n" || mode != 0o600 {
		t.Errorf("the key is %q, with mode %v", text, mode)
	}
}

func TestRestoreOverwritesNothing(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	file, pool := take(t, url), pgtest.Connect(t, url)
	tables := number(t, pool, countTables)

	_, err := backup.Restore(t.Context(), file, backup.Place{DataDir: t.TempDir(), DatabaseURL: url, Log: quiet}, false)
	wantError(t, err, "already has the table")
	used := placeOf(t, pgtest.EmptyURL(t, "UTF8"))
	_, err = backup.Restore(t.Context(), file, used, false)
	wantError(t, err, "already holds some.key")

	if left, files := number(t, pool, countTables), namesIn(used.DataDir); left != tables || len(files) != 1 {
		t.Errorf("%d of %d tables are left, and the files %v", left, tables, files)
	}
}

func TestRestoreThatWasCutOffIsNeitherServedNorBackedUp(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	must(pgtest.Connect(t, url).Exec(t.Context(), `CREATE TABLE restore_unfinished ()`))
	_, err := replica.Open(t.Context(), replica.Config{Listen: "127.0.0.1:0", DataDir: t.TempDir(), DatabaseURL: url, Service: verifier.Config{Log: quiet}})
	wantError(t, err, "has not finished")
	_, err = backup.Take(t.Context(), placeOf(t, url), filepath.Join(t.TempDir(), "backup.zip"))
	wantError(t, err, "has not finished")
}

func TestBackupRefusals(t *testing.T) {
	t.Parallel()
	from, dir := placeOf(t, pgtest.URL(t)), t.TempDir()
	kept, fresh := filepath.Join(dir, "kept"), filepath.Join(dir, "fresh")
	write(t, kept, []byte("mine"))
	for _, c := range []struct {
		from       backup.Place
		path, want string
	}{
		{from, kept, "replaces no file"},
		{from, filepath.Join(from.DataDir, "backup.zip"), "is in the data folder"},
		{from, filepath.Join(dir, "nowhere", "backup.zip"), "no such file"},
		{placeOf(t, ""), fresh, "has no embedded database"},
		{placeOf(t, pgtest.EmptyURL(t, "UTF8")), fresh, "holds no ledger"},
		{backup.Place{DataDir: t.TempDir(), DatabaseURL: from.DatabaseURL}, fresh, "holds no keys"},
	} {
		_, err := backup.Take(t.Context(), c.from, c.path)
		wantError(t, err, c.want)
	}
	if files, text := namesIn(dir), must(os.ReadFile(kept)); len(files) != 1 || string(text) != "mine" {
		t.Errorf("the folder has %v, and the file that was there %q", files, text)
	}
}

func TestBackupNamesWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	from := placeOf(t, pgtest.URL(t))
	write(t, filepath.Join(from.DataDir, "serve.log"), make([]byte, 2<<20))
	must(0, os.Mkdir(filepath.Join(from.DataDir, "sandbox"), 0o700))
	must(0, os.Symlink("some.key", filepath.Join(from.DataDir, "linked.key")))
	taken := must(backup.Take(t.Context(), from, filepath.Join(t.TempDir(), "backup.zip")))
	if !slices.Equal(taken.Keys, []string{"linked.key", "some.key"}) || !slices.Equal(taken.LeftOut, []string{"sandbox", "serve.log"}) {
		t.Errorf("it took %v, and left out %v", taken.Keys, taken.LeftOut)
	}
}
