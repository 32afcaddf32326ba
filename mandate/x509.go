package mandate

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// maxCertifications is how many verdicts on x5c headers are remembered for a role.
const maxCertifications = 4096

// rootSet holds the x509_roots of one role, indexed so that a path is tried only against those that it names.
type rootSet struct {
	byFingerprint map[string]*trustedRoot
	bySubject     map[string][]*trustedRoot
	byName        map[authority][]*trustedRoot
	verdicts      *lru.Cache[[sha256.Size]byte, *certification]
}

// authority is how a certificate names its issuer. Many firms call theirs "Root CA", so the key id counts.
type authority struct{ subject, keyID string }

// trustedRoot is a certificate with the parties that enrolled it.
type trustedRoot struct {
	certificate *x509.Certificate
	fingerprint string
	parties     []string
}

func newRootSet() *rootSet {
	verdicts, _ := lru.New[[sha256.Size]byte, *certification](maxCertifications) // New fails only for a size below 1.
	return &rootSet{
		byFingerprint: map[string]*trustedRoot{}, bySubject: map[string][]*trustedRoot{},
		byName: map[authority][]*trustedRoot{}, verdicts: verdicts,
	}
}

func (s *rootSet) add(party string, certificate *x509.Certificate) {
	id := fingerprint(certificate)
	root := s.byFingerprint[id]
	if root == nil {
		root = &trustedRoot{certificate: certificate, fingerprint: id}
		name := authority{string(certificate.RawSubject), string(certificate.SubjectKeyId)}
		s.byFingerprint[id] = root
		s.bySubject[name.subject] = append(s.bySubject[name.subject], root)
		s.byName[name] = append(s.byName[name], root)
	}
	root.parties = append(root.parties, party)
}

// candidates are the roots that the leaf is, or that one of the certificates names as its issuer.
func (s *rootSet) candidates(certificates []*x509.Certificate) []*trustedRoot {
	var roots []*trustedRoot
	if pinned := s.byFingerprint[fingerprint(certificates[0])]; pinned != nil {
		roots = append(roots, pinned)
	}
	for _, certificate := range certificates {
		issuer, keyID := string(certificate.RawIssuer), string(certificate.AuthorityKeyId)
		if keyID == "" {
			roots = append(roots, s.bySubject[issuer]...)
		} else {
			roots = slices.Concat(roots, s.byName[authority{issuer, keyID}], s.byName[authority{subject: issuer}])
		}
	}
	slices.SortFunc(roots, func(a, b *trustedRoot) int { return strings.Compare(a.fingerprint, b.fingerprint) })
	return slices.Compact(roots)
}

// certify judges an x5c header at now. It repeats no signature check for as long as the verdict cannot change.
func (s *rootSet) certify(x5c []string, now time.Time) *certification {
	if len(s.byFingerprint) == 0 {
		return &certification{fault: errNoPath}
	}
	digest := digestOf(x5c)
	verdict, known := s.verdicts.Get(digest)
	if !known || !verdict.standsAt(now) {
		verdict = s.judge(x5c, now)
		s.verdicts.Add(digest, verdict)
	}
	return verdict
}

func digestOf(x5c []string) [sha256.Size]byte {
	var framed []byte
	for _, encoded := range x5c {
		framed = fmt.Appendf(framed, "%d:%s", len(encoded), encoded)
	}
	return sha256.Sum256(framed)
}

// certification is the verdict on an x5c header: a key and the roots that vouch for it, or a fault.
type certification struct {
	key   *sdjwt.PublicKey
	roots []*trustedRoot
	fault error

	// No certificate that was considered starts or ends between from and until. Zero is no bound.
	from, until time.Time
}

func (c *certification) standsAt(now time.Time) bool {
	return !now.Before(c.from) && (c.until.IsZero() || now.Before(c.until))
}

// consider narrows the time for which a verdict reached at now stands.
func (c *certification) consider(certificate *x509.Certificate, now time.Time) {
	for _, change := range []time.Time{certificate.NotBefore, certificate.NotAfter.Add(time.Nanosecond)} {
		if change.After(now) {
			c.until = earliest(c.until, change)
		} else if change.After(c.from) {
			c.from = change
		}
	}
}

func fingerprint(certificate *x509.Certificate) string {
	sum := sha256.Sum256(certificate.Raw)
	return hex.EncodeToString(sum[:])
}

// parseRoots reads one entry of x509_roots, which may be a bundle.
func parseRoots(text string) ([]*x509.Certificate, error) {
	var roots []*x509.Certificate
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		root, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, fmt.Errorf("holds a PEM block of type %s that is no valid certificate: %w", quote(block.Type), err)
		}
		roots = append(roots, root)
	}
	if roots == nil {
		return nil, errors.New("holds no PEM certificate")
	}
	return roots, nil
}
