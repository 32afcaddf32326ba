package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

const (
	oldestMajor  = 15
	defaultMajor = "18"

	// sharedCache takes root's downloads: PostgreSQL's user cannot reach root's home.
	sharedCache = "/var/cache/mandated"
)

// usualFolders are where package managers put PostgreSQL's server programs.
var usualFolders = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/usr/libexec/postgresql*",
	"/usr/local/pgsql/bin",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/opt/local/lib/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

// downloads are the releases whose checksums the library pins, by major version.
var downloads = map[string]embedded.PostgresVersion{
	"15": embedded.V15, "16": embedded.V16, "17": embedded.V17, "18": embedded.V18,
}

var versionOutput = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// A finder locates PostgreSQL programs that an account can run.
type finder struct {
	account  account
	folders  []string
	provider embedded.DownloadProvider
	log      *slog.Logger
}

func newFinder(as account, log *slog.Logger) finder {
	f := finder{account: as, folders: filepath.SplitList(os.Getenv("PATH")), log: log}
	for _, pattern := range usualFolders {
		matches, _ := filepath.Glob(pattern) // fails only on a malformed pattern
		slices.Reverse(matches)              // newest first
		f.folders = append(f.folders, matches...)
	}
	if as.isAnotherUser() {
		f.provider.CacheDir = sharedCache
	}
	return f
}

// find returns a folder with initdb and postgres of the given major version,
// or of any supported one if major is "".
func (f finder) find(ctx context.Context, major string) (string, error) {
	for _, folder := range f.folders {
		if binDir, ok := f.installedIn(ctx, folder, major); ok {
			return binDir, nil
		}
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	binDir, err := f.download(ctx, major)
	if err == nil {
		return binDir, nil
	}
	if major == "" {
		return "", fmt.Errorf("PostgreSQL %d or later is not installed, and the download failed: %w\nGive --database-url, or install it: %s",
			oldestMajor, err, installCommand(""))
	}
	return "", fmt.Errorf("the data was made by PostgreSQL %s, which is not installed, and the download failed: %w\nThe data is untouched. Install that version: %s",
		major, err, installCommand(major))
}

// installedIn asks the program itself for its version, as the account, which
// also passes over an installation that only root can reach.
func (f finder) installedIn(ctx context.Context, folder, major string) (binDir string, ok bool) {
	initdb, err := filepath.EvalSymlinks(filepath.Join(folder, "initdb"))
	if err != nil || !filepath.IsAbs(folder) {
		return "", false
	}
	binDir = filepath.Dir(initdb)
	output, err := f.account.command(ctx, filepath.Join(binDir, "postgres"), "--version").Output()
	match := versionOutput.FindSubmatch(output)
	if err != nil || match == nil {
		return "", false
	}
	if major != "" {
		return binDir, string(match[1]) == major
	}
	number, err := strconv.Atoi(string(match[1]))
	return binDir, err == nil && number >= oldestMajor
}

func (f finder) download(ctx context.Context, major string) (string, error) {
	if major == "" {
		major = defaultMajor
	}
	version, ok := downloads[major]
	if !ok {
		return "", errors.New("no release of that version is pinned")
	}
	f.log.Info("PostgreSQL is not installed; using a downloaded copy, which is fetched once", "version", version)
	installed, err := f.provider.Acquire(ctx, embedded.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", err
	}
	if f.account.isAnotherUser() {
		err = filepath.WalkDir(f.provider.CacheDir, makeReadable)
	}
	return filepath.Join(installed.Dir, "bin"), errors.Join(err, installed.Release())
}

// makeReadable gives everyone the owner's rights to read and run a downloaded file.
func makeReadable(path string, entry fs.DirEntry, err error) error {
	if err != nil || entry.Type() == fs.ModeSymlink {
		return err
	}
	info, err := entry.Info()
	if err != nil {
		return err
	}
	owner := info.Mode() & 0o500
	return os.Chmod(path, info.Mode().Perm()|owner>>3|owner>>6)
}

// installCommand is the command of this system's package manager that installs
// a major version, or its usual one if major is "".
func installCommand(major string) string {
	managers := []struct{ program, usual, versioned string }{
		{"apt-get", "sudo apt-get install postgresql", "sudo apt-get install postgresql-%s"},
		{"dnf", "sudo dnf install postgresql-server", "sudo dnf install postgresql%s-server"},
		{"zypper", "sudo zypper install postgresql-server", "sudo zypper install postgresql%s-server"},
		{"apk", "apk add postgresql", "apk add postgresql%s"},
		{"brew", "brew install postgresql@" + defaultMajor, "brew install postgresql@%s"},
	}
	for _, manager := range managers {
		if _, err := exec.LookPath(manager.program); err != nil {
			continue
		}
		if major == "" {
			return manager.usual
		}
		return fmt.Sprintf(manager.versioned, major)
	}
	return "see https://www.postgresql.org/download/"
}
