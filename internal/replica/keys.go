package replica

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/renameio/v2"

	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier"
)

// The secrets in a data folder.
const (
	AdminKeyFile   = "admin.key"
	signingKeyFile = "signing.jwk"
)

func loadKeys(dataDir string, config *verifier.Config) error {
	if config.AdminKey == "" {
		text, err := loadOrCreate(filepath.Join(dataDir, AdminKeyFile), func() ([]byte, error) { return []byte(verifier.NewAPIKey()), nil })
		if err != nil {
			return err
		}
		config.AdminKey = strings.TrimSpace(string(text))
	}
	path := filepath.Join(dataDir, signingKeyFile)
	text, err := loadOrCreate(path, newSigningKey)
	if err != nil {
		return err
	}
	if json.Unmarshal(text, &config.SigningKey) != nil { // its error could quote the key
		return fmt.Errorf("%s is not a private JWK: restore it, or delete it to sign with a new key", path)
	}
	return nil
}

func newSigningKey() ([]byte, error) {
	key, err := sdjwt.GenerateKey(sdjwt.ES256, "")
	if err != nil {
		return nil, err
	}
	return json.Marshal(key)
}

// loadOrCreate leaves the whole file or none if it crashes.
func loadOrCreate(path string, create func() ([]byte, error)) ([]byte, error) {
	text, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return text, err
	}
	if text, err = create(); err != nil {
		return nil, err
	}
	return text, renameio.WriteFile(path, append(text, '\n'), 0o600, renameio.WithTempDir(filepath.Dir(path)))
}
