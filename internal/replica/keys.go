package replica

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/internal/keyfile"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier"
)

// The secrets in a data folder.
const (
	AdminKeyFile   = "admin.key"
	signingKeyFile = "signing.jwk"
	logKeyFile     = "log.key"
)

func loadKeys(dataDir string, config *verifier.Config) (err error) {
	if config.AdminKey == "" {
		text, err := loadOrCreate(filepath.Join(dataDir, AdminKeyFile), func() ([]byte, error) { return []byte(verifier.NewAPIKey()), nil })
		if err != nil {
			return err
		}
		config.AdminKey = strings.TrimSpace(string(text))
	}
	if config.SigningKey, err = LoadOrCreateKey(filepath.Join(dataDir, signingKeyFile)); err != nil {
		return err
	}
	if config.LogKey, err = loadLogKey(filepath.Join(dataDir, logKeyFile)); err != nil {
		return err
	}
	config.KeyStore = keyFolder(dataDir)
	config.ReplicaName, err = nameOf(dataDir)
	return err
}

func nameOf(dataDir string) (string, error) {
	host, err := os.Hostname()
	if err != nil {
		return "", err
	}
	dir, err := filepath.Abs(dataDir)
	return strings.ToValidUTF8(host+":"+dir, "?"), err
}

// A keyFolder is a data folder as a [verifier.KeyStore].
type keyFolder string

func (dir keyFolder) SaveSigningKey(key *sdjwt.PrivateKey) error {
	text, err := json.Marshal(key)
	if err != nil {
		return err
	}
	return keyfile.Replace(filepath.Join(string(dir), signingKeyFile), text)
}

func (dir keyFolder) SaveLogKey(key ed25519.PrivateKey) error {
	return keyfile.Replace(filepath.Join(string(dir), logKeyFile), hex.AppendEncode(nil, key.Seed()))
}

// LoadOrCreateKey reads a private JWK in a data folder, or makes it at the first start.
func LoadOrCreateKey(path string) (*sdjwt.PrivateKey, error) {
	text, err := loadOrCreate(path, newSigningKey)
	if err != nil {
		return nil, err
	}
	key := new(sdjwt.PrivateKey)
	if json.Unmarshal(text, key) != nil { // its error could quote the key
		return nil, fmt.Errorf("%s is not a private JWK: restore it, or delete it to sign with a new key", path)
	}
	return key, nil
}

func loadLogKey(path string) (ed25519.PrivateKey, error) {
	text, err := loadOrCreate(path, func() ([]byte, error) {
		seed := make([]byte, ed25519.SeedSize)
		_, err := rand.Read(seed)
		return hex.AppendEncode(nil, seed), err
	})
	if err != nil {
		return nil, err
	}
	seed, err := hex.DecodeString(strings.TrimSpace(string(text)))
	if err != nil || len(seed) != ed25519.SeedSize {
		return nil, fmt.Errorf("%s is not an Ed25519 seed of 64 hex digits: restore it, or delete it to sign with a new key", path)
	}
	return ed25519.NewKeyFromSeed(seed), nil
}

func newSigningKey() ([]byte, error) {
	key, err := sdjwt.GenerateKey(sdjwt.ES256, "")
	if err != nil {
		return nil, err
	}
	return json.Marshal(key)
}

func loadOrCreate(path string, create func() ([]byte, error)) ([]byte, error) {
	text, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return text, err
	}
	if text, err = create(); err != nil {
		return nil, err
	}
	return text, keyfile.Replace(path, text)
}
