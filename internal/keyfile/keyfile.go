// Package keyfile reads the keys and trust files that people give to commands, and writes private keys.
package keyfile

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/google/renameio/v2"

	"github.com/mandated-ap2/mandated/internal/jose"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// Create writes a private JWK that only its owner can read. It never replaces a file or follows a link.
func Create(path string, key *sdjwt.PrivateKey) error {
	text, err := json.Marshal(key)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(text, '\n'))
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// Replace writes one line that only its owner can read. A crash leaves the whole new file, or what was there before.
// Unlike [renameio.WriteFile] it drops the old file's mode, which may be how the old secret got out.
func Replace(path string, secret []byte) error {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }() // it does nothing once the file has its name
	if _, err := fmt.Fprintf(file, "%s\n", secret); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// Private reads a private JWK.
func Private(text []byte) (*sdjwt.PrivateKey, error) {
	members, err := jose.ParseObject(text)
	if err != nil || members.Get("d") == nil {
		return nil, errors.New("it is not a private JWK, such as 'mandated keygen' writes")
	}
	key := new(sdjwt.PrivateKey)
	return key, key.UnmarshalJSON(text)
}

// Public reads one public key: a JWK, a JWK Set, PEM, or the public half of a private JWK.
func Public(text []byte) (*sdjwt.PublicKey, error) {
	if private, err := Private(text); err == nil {
		return private.Public(), nil
	}
	keys, _, err := publicKeys(text)
	if err != nil {
		return nil, err
	}
	if len(keys) != 1 || keys[0] == nil {
		return nil, errors.New("it must hold exactly one key")
	}
	return keys[0], nil
}

func isPEM(text []byte) bool {
	return !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) && bytes.Contains(text, []byte("-----BEGIN "))
}

// publicKeys reads a JWK, a JWK Set or PEM. Roots are the PEM's CA certificates.
func publicKeys(text []byte) (keys []*sdjwt.PublicKey, roots []string, err error) {
	if isPEM(text) {
		return pemKeys(text)
	}
	members, err := jose.ParseObject(text)
	if err != nil {
		return nil, nil, fmt.Errorf("it is neither a JSON object nor PEM: %w", err)
	}
	if set := members.Get("keys"); set != nil {
		err := json.Unmarshal(set, &keys)
		return keys, nil, err
	}
	key, err := jose.ParsePublicKey(text)
	return []*sdjwt.PublicKey{key}, nil, err
}

func pemKeys(text []byte) (keys []*sdjwt.PublicKey, roots []string, err error) {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		key, isCA, err := pemKey(block)
		if err != nil {
			return nil, nil, fmt.Errorf("PEM block %d: %w", len(keys)+1, err)
		}
		keys = append(keys, key)
		if isCA {
			roots = append(roots, string(pem.EncodeToMemory(block)))
		}
	}
	if len(keys) != bytes.Count(text, []byte("-----BEGIN ")) {
		return nil, nil, errors.New("a PEM block is damaged: it needs unindented BEGIN and END lines with base64 between them")
	}
	return keys, roots, nil
}

func pemKey(block *pem.Block) (_ *sdjwt.PublicKey, isCA bool, err error) {
	var public any
	switch block.Type {
	case "PUBLIC KEY":
		public, err = x509.ParsePKIXPublicKey(block.Bytes)
	case "RSA PUBLIC KEY":
		public, err = x509.ParsePKCS1PublicKey(block.Bytes)
	case "CERTIFICATE":
		var certificate *x509.Certificate
		if certificate, err = x509.ParseCertificate(block.Bytes); err == nil {
			public, isCA = certificate.PublicKey, certificate.IsCA
		}
	default:
		err = fmt.Errorf("%.40q is not a PUBLIC KEY or a CERTIFICATE", block.Type)
	}
	if err != nil {
		return nil, false, err
	}
	key, err := sdjwt.NewPublicKey(public, "")
	return key, isCA, err
}
