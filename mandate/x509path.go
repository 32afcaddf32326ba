package mandate

import (
	"cmp"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// The bounds keep a token from choosing how long its own check takes.
const (
	maxCertificates     = 6
	maxCertificateChars = 16 << 10
)

var (
	errNoPath   = errors.New("it leads to no enrolled root")
	keyUsageOID = asn1.ObjectIdentifier{2, 5, 29, 15}
)

// judge finds every root that an x5c header has a valid path to.
func (s *rootSet) judge(x5c []string, now time.Time) *certification {
	certificates, key, err := parseX5C(x5c)
	if err != nil {
		return &certification{fault: brief(err)}
	}
	verdict := &certification{key: key}
	for _, certificate := range certificates {
		verdict.consider(certificate, now)
	}
	var failure error
	for _, root := range s.candidates(certificates) {
		verdict.consider(root.certificate, now)
		if err := verifyPath(certificates, root.certificate, now); err != nil {
			failure = brief(err)
		} else {
			verdict.roots = append(verdict.roots, root)
		}
	}
	if verdict.roots == nil {
		verdict.fault = cmp.Or(failure, errNoPath)
	}
	return verdict
}

// brief keeps only the start of an error's text, so that remembering it keeps no certificate.
func brief(err error) error { return errors.New(clip(err.Error(), maxDetailBytes)) }

func verifyPath(certificates []*x509.Certificate, root *x509.Certificate, now time.Time) error {
	// Roots is never nil, which would mean the system's.
	options := x509.VerifyOptions{
		Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool(),
		CurrentTime: now, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny},
	}
	options.Roots.AddCert(root)
	// With one intermediate for each name there is one path to try, and not every permutation.
	named := map[string]bool{}
	for _, intermediate := range certificates[1:] {
		if subject := string(intermediate.RawSubject); !named[subject] {
			named[subject] = true
			options.Intermediates.AddCert(intermediate)
		}
	}
	_, err := certificates[0].Verify(options)
	return err
}

// parseX5C returns the certificates, the leaf first, and the leaf's key.
func parseX5C(x5c []string) ([]*x509.Certificate, *sdjwt.PublicKey, error) {
	if len(x5c) > maxCertificates {
		return nil, nil, fmt.Errorf("it has %d certificates; the limit is %d", len(x5c), maxCertificates)
	}
	certificates, keys := make([]*x509.Certificate, len(x5c)), make([]*sdjwt.PublicKey, len(x5c))
	for i, encoded := range x5c {
		var err error
		if certificates[i], keys[i], err = parseCertificate(encoded); err != nil {
			return nil, nil, fmt.Errorf("certificate %d: %w", i+1, err)
		}
	}
	if !maySign(certificates[0]) {
		return nil, nil, errors.New("the leaf's key usage lacks digitalSignature")
	}
	return certificates, keys[0], nil
}

// parseCertificate holds a certificate's key to the same types and sizes as any other.
func parseCertificate(encoded string) (*x509.Certificate, *sdjwt.PublicKey, error) {
	if len(encoded) > maxCertificateChars {
		return nil, nil, fmt.Errorf("it has %d characters; the limit is %d", len(encoded), maxCertificateChars)
	}
	der, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, nil, err
	}
	key, err := sdjwt.NewPublicKey(certificate.PublicKey, "")
	return certificate, key, err
}

// maySign checks the leaf's key usage, which crypto/x509 leaves to its caller.
func maySign(leaf *x509.Certificate) bool {
	restricted := slices.ContainsFunc(leaf.Extensions, func(e pkix.Extension) bool { return e.Id.Equal(keyUsageOID) })
	return !restricted || leaf.KeyUsage&x509.KeyUsageDigitalSignature != 0
}
