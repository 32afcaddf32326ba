// Package tlstest is a private certificate authority for tests.
package tlstest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// A CA issues certificates for 127.0.0.1.
type CA struct {
	PEM []byte

	cert *x509.Certificate
	key  *ecdsa.PrivateKey
}

// A Pair is a server's two PEM files. The chain ends with the CA's certificate.
type Pair struct{ Chain, Key []byte }

// NewCA returns an authority that nothing else trusts.
func NewCA() *CA {
	ca := &CA{key: newKey(), cert: &x509.Certificate{
		Subject: pkix.Name{CommonName: "test CA"}, NotAfter: time.Now().AddDate(1, 0, 0), IsCA: true, BasicConstraintsValid: true,
	}}
	ca.PEM = ca.sign(ca.cert, ca.key)
	return ca
}

// Issue returns a pair with a new key.
func (ca *CA) Issue(expiry time.Time) Pair {
	key := newKey()
	leaf := ca.sign(&x509.Certificate{NotAfter: expiry, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}, key)
	return Pair{Chain: append(leaf, ca.PEM...), Key: encode("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))}
}

// Server returns the settings of a server with a new pair.
func (ca *CA) Server() *tls.Config {
	pair := ca.Issue(ca.cert.NotAfter)
	return &tls.Config{Certificates: []tls.Certificate{must(tls.X509KeyPair(pair.Chain, pair.Key))}}
}

// Client returns the settings of a client that trusts only this authority.
func (ca *CA) Client() *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ca.PEM)
	return &tls.Config{RootCAs: roots, ServerName: "127.0.0.1"}
}

func (ca *CA) sign(template *x509.Certificate, key *ecdsa.PrivateKey) []byte {
	template.NotBefore = time.Now().AddDate(0, 0, -1)
	return encode("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, ca.cert, key.Public(), ca.key)))
}

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func encode(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
