// Package backup writes a ledger and its keys to one file, and restores them.
//
// The file is a ZIP archive: a manifest, each key file, and each table as the text of
// PostgreSQL's COPY. It needs no PostgreSQL program, and any major version can read it.
package backup

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	formatVersion = 1

	manifestEntry = "manifest.json"
	keysFolder    = "keys/"
	tablesFolder  = "tables/"

	// maxSmallEntry bounds the manifest and each key file, which are read into memory.
	maxSmallEntry = 1 << 20
)

// A Manifest says what a backup holds.
type Manifest struct {
	Format  int       `json:"format"`
	TakenAt time.Time `json:"taken_at"`
	Schema  int64     `json:"schema"` // the version of the last migration
	// Running says that a service was using the data folder, and so may have gone on paying.
	Running   bool       `json:"running"`
	Keys      []string   `json:"keys"`
	Tables    []Table    `json:"tables"`
	Sequences []sequence `json:"sequences"`
}

// Rows counts a table's rows.
func (m *Manifest) Rows(table string) int64 {
	for _, t := range m.Tables {
		if t.Name == table {
			return t.Rows
		}
	}
	return 0
}

// An archive is a backup that has been read to its end and found whole.
type archive struct {
	*zip.ReadCloser
	Manifest
}

func openArchive(ctx context.Context, path string) (*archive, error) {
	file, err := zip.OpenReader(path)
	if errors.Is(err, zip.ErrFormat) {
		return nil, fmt.Errorf("%s is not a backup, or is cut short or damaged", path)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	a := &archive{ReadCloser: file}
	if err := a.verify(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("%s cannot be restored: %w", path, err), file.Close())
	}
	return a, nil
}

func (a *archive) verify(ctx context.Context) error {
	text, err := a.readSmall(manifestEntry)
	if err != nil {
		return err
	}
	err = json.Unmarshal(text, &a.Manifest)
	switch {
	case a.Format > formatVersion:
		return fmt.Errorf("its format is version %d, newer than this program's %d: upgrade mandated", a.Format, formatVersion)
	case err != nil || a.Format < 1 || a.Schema < 1:
		return errors.Join(errors.New("its manifest is not one that 'mandated backup' wrote"), err)
	}
	for _, name := range a.Keys {
		if name != filepath.Base(name) || !isKeyName(name) {
			return fmt.Errorf("%q is not the name of a key file", name)
		}
		if _, err := a.readSmall(keysFolder + name); err != nil {
			return err
		}
	}
	return a.verifyTables(ctx)
}

func (a *archive) verifyTables(ctx context.Context) error {
	for _, t := range a.Tables {
		err := a.read(tablesFolder+t.Name, func(entry io.Reader) error {
			_, err := io.Copy(io.Discard, entry) // the checksum is compared at the end
			return err
		})
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (a *archive) read(name string, use func(io.Reader) error) error {
	entry, err := a.Open(name)
	if err == nil {
		defer entry.Close()
		err = use(entry)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (a *archive) readSmall(name string) (text []byte, err error) {
	err = a.read(name, func(entry io.Reader) (err error) {
		if text, err = io.ReadAll(io.LimitReader(entry, maxSmallEntry+1)); len(text) > maxSmallEntry {
			return errors.New("it is larger than 1 MiB")
		}
		return err
	})
	return text, err
}
