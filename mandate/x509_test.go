package mandate

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/internal/jose"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// subject is the holder of a generated certificate.
type subject struct {
	*x509.Certificate
	key *ecdsa.PrivateKey
}

type certificateChange = func(*x509.Certificate)

func asCA(c *x509.Certificate) { c.IsCA, c.KeyUsage = true, x509.KeyUsageCertSign }

func validFor(from, until time.Duration) certificateChange {
	return func(c *x509.Certificate) { c.NotBefore, c.NotAfter = noon.Add(from), noon.Add(until) }
}

// certify issues a certificate, which is self-signed if s is the zero subject.
func (s subject) certify(name string, changes ...certificateChange) subject {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{Subject: pkix.Name{CommonName: name}, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageDigitalSignature}
	validFor(-time.Hour, time.Hour)(template)
	for _, change := range changes {
		change(template)
	}
	if s.key == nil {
		s = subject{template, key}
	}
	return subject{must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, s.Certificate, key.Public(), s.key)))), key}
}

func newRootCA(changes ...certificateChange) subject {
	return subject{}.certify("Root CA", append(changes, asCA)...)
}

func (s subject) pem() []string {
	return []string{string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Raw}))}
}

func (s subject) signer() *sdjwt.PrivateKey {
	key, public := new(sdjwt.PrivateKey), must(sdjwt.NewPublicKey(s.key.Public(), ""))
	return must(key, json.Unmarshal(must(sdjwt.Amend(public, members{"d": jose.Encode(must(s.key.Bytes()))})), key))
}

func x5c(path ...subject) []string {
	var encoded []string
	for _, s := range path {
		encoded = append(encoded, base64.StdEncoding.EncodeToString(s.Raw))
	}
	return encoded
}

func signedWith(key *sdjwt.PrivateKey, kid string, certificates []string) *sdjwt.JWT {
	return must(sdjwt.ParseJWT(must(key.SignWithHeader(sdjwt.Header{KeyID: kid, X5C: certificates}, members{}))))
}

func signedBy(path ...subject) *sdjwt.JWT { return signedWith(path[0].signer(), "", x5c(path...)) }

// signersOf gives the parties that signed jwt, or the reason why none did.
func signersOf(trust *Trust, role Role, jwt *sdjwt.JWT, iss string) string {
	signers, err := trust.Signers(role, jwt, iss, noon)
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return string(refusal.Reason)
	}
	var parties []string
	for _, signer := range signers {
		parties = append(parties, signer.Party)
	}
	return strings.Join(parties, " ")
}

func TestCertificatePaths(t *testing.T) {
	root, lapsed, pinned, enrolled := newRootCA(), newRootCA(validFor(-time.Hour, -time.Second)), subject{}.certify("pinned"), newKey()
	ca, stranger := root.certify("CA", asCA), newRootCA()
	leaf, foreign, plain := ca.certify("leaf"), stranger.certify("leaf"), root.certify("plain")
	trust := must(NewTrust(map[string]Party{
		"bank": {Role: Issuer, X509Roots: []string{lapsed.pem()[0] + root.pem()[0]}},
		"pin":  {Role: Issuer, X509Roots: pinned.pem()},
		"keys": {Role: Issuer, JWKS: keysOf(enrolled)},
	}))
	under := func(issuer subject, changes ...certificateChange) *sdjwt.JWT {
		return signedBy(issuer.certify("leaf", changes...), issuer)
	}
	usage := func(usage x509.KeyUsage) certificateChange { return func(c *x509.Certificate) { c.KeyUsage = usage } }
	lastCA := root.certify("last CA", asCA, func(c *x509.Certificate) { c.MaxPathLenZero = true })
	tooDeep := lastCA.certify("CA", asCA)
	impostor := newRootCA(func(c *x509.Certificate) { c.SubjectKeyId = root.SubjectKeyId })
	for want, tokens := range map[string]map[string]*sdjwt.JWT{
		"bank": {
			"a leaf of the root":    signedBy(plain),
			"an intermediate":       signedBy(leaf, ca),
			"the root included":     signedBy(leaf, ca, root),
			"six certificates":      signedBy(leaf, ca, ca, ca, ca, root),
			"no key usage":          under(ca, usage(0)),
			"an extended key usage": under(ca, func(c *x509.Certificate) { c.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning} }),
			"another party's kid":   signedWith(leaf.signer(), enrolled.ID(), x5c(leaf, ca)),
		},
		"pin": {"an enrolled leaf": signedBy(pinned)},
		"keys": {
			"a kid, and a path to nowhere": signedWith(enrolled, enrolled.ID(), x5c(foreign, stranger)),
			"a kid, and no certificate":    signedWith(enrolled, enrolled.ID(), []string{"junk"}),
			"a kid, and a borrowed path":   signedWith(enrolled, enrolled.ID(), x5c(leaf, ca)),
		},
		"bad_signature": {
			"a borrowed path":                   signedWith(newKey(), "", x5c(leaf, ca)),
			"a borrowed kid, a path to nowhere": signedWith(foreign.signer(), enrolled.ID(), x5c(foreign)),
		},
		"untrusted_issuer": {
			"its own root":                 signedBy(foreign, stranger),
			"the root's name and key id":   under(impostor),
			"our path after its own leaf":  signedBy(foreign, ca, root),
			"a missing intermediate":       signedBy(leaf),
			"seven certificates":           signedBy(leaf, ca, ca, ca, ca, ca, root),
			"an expired leaf":              under(ca, validFor(-time.Hour, -time.Second)),
			"a future leaf":                under(ca, validFor(time.Second, time.Hour)),
			"an expired intermediate":      under(root.certify("CA", asCA, validFor(-time.Hour, -time.Second))),
			"an expired root":              under(lapsed),
			"an issuer that is no CA":      under(plain),
			"an enrolled leaf as a CA":     under(pinned),
			"a CA that may not certify":    under(root.certify("CA", asCA, usage(x509.KeyUsageCRLSign))),
			"a path past its length limit": signedBy(tooDeep.certify("leaf"), tooDeep, lastCA),
			"a leaf that may not sign":     under(ca, usage(x509.KeyUsageKeyAgreement)),
		},
	} {
		for name, jwt := range tokens {
			for range 2 {
				if got := signersOf(trust, Issuer, jwt, ""); got != want {
					t.Errorf("%s: got %s, want %s", name, got, want)
				}
			}
		}
	}
}

func TestRootsBelongToPartiesAndRoles(t *testing.T) {
	root := newRootCA()
	leaf := root.certify("leaf")
	jwt := signedBy(leaf)
	trust := must(NewTrust(map[string]Party{
		"a":    {Role: Issuer, X509Roots: root.pem(), Iss: "https://a.example"},
		"b":    {Role: Issuer, X509Roots: root.pem(), Iss: "https://b.example"},
		"psp":  {Role: Processor, X509Roots: root.pem(), Payees: []string{AllPayees}},
		"shop": {Role: MerchantRole, JWKS: keysOf(newKey()), Payees: []string{AllPayees}},
	}))
	for _, tc := range []struct {
		role      Role
		iss, want string
	}{
		{Issuer, "", "a b"}, {Issuer, "https://b.example", "b"}, {Issuer, "https://c.example", "untrusted_issuer"},
		{Processor, "https://c.example", "psp"}, {MerchantRole, "", "untrusted_issuer"},
	} {
		if got := signersOf(trust, tc.role, jwt, tc.iss); got != tc.want {
			t.Errorf("%s with iss %q: got %s, want %s", tc.role, tc.iss, got, tc.want)
		}
	}
	relied := must(trust.Signers(Processor, jwt, "", noon))[0]
	if relied.X509Root != fingerprint(root.Certificate) || relied.Key.Thumbprint() != leaf.signer().Public().Thumbprint() {
		t.Errorf("relied on %+v", relied)
	}
}

func TestACachedPathIsJudgedAfresh(t *testing.T) {
	c, root := newCast(), newRootCA()
	leaf := root.certify("leaf", validFor(time.Minute, 2*time.Minute))
	open := must(sdjwt.IssueRoot(leaf.signer(), c.openClaims(nil, upTo50), sdjwt.Options{X5C: x5c(leaf)}))
	with := must(NewTrust(map[string]Party{"bank": {Role: Issuer, X509Roots: root.pem()}}))
	without := must(NewTrust(map[string]Party{"bank": {Role: Issuer, X509Roots: newRootCA().pem()}}))
	for i, step := range []struct {
		trust   *Trust
		after   time.Duration
		trusted bool
	}{
		{with, 0, false}, {with, time.Minute, true}, {without, time.Minute, false}, {with, 2 * time.Minute, true},
		{with, 2*time.Minute + time.Nanosecond, false}, {with, time.Minute, true}, {with, 0, false},
	} {
		c.policy.Now = noon.Add(step.after)
		if _, err := c.verifier.Assess(Presentation{PaymentMandate: c.close(open, nil)}, step.trust, c.policy); (err == nil) != step.trusted {
			t.Errorf("step %d: got %v", i, err)
		}
	}
}

// crowdOfRoots enrols parties whose roots all have one name, and returns a leaf of the last.
func crowdOfRoots(size int) (*Trust, subject) {
	parties := map[string]Party{}
	var root subject
	for i := range size {
		root = newRootCA()
		parties[fmt.Sprint("bank-", i)] = Party{Role: Issuer, X509Roots: root.pem()}
	}
	return must(NewTrust(parties)), root.certify("leaf")
}

func TestAPathIsCheckedOnceAndAgainstOneRoot(t *testing.T) {
	trust, leaf := crowdOfRoots(200)
	roots := trust.rings[Issuer].roots
	if got := roots.candidates([]*x509.Certificate{leaf.Certificate}); len(got) != 1 || !slices.Equal(got[0].parties, []string{"bank-199"}) {
		t.Errorf("%d roots are tried", len(got))
	}
	if first := roots.certify(x5c(leaf), noon); first.fault != nil || first != roots.certify(x5c(leaf), noon.Add(time.Minute)) {
		t.Errorf("the verdict %+v is not reused", first)
	}
}

func BenchmarkCertificatePath(b *testing.B) {
	for _, size := range []int{1, 1000} {
		trust, leaf := crowdOfRoots(size)
		roots, header := trust.rings[Issuer].roots, x5c(leaf)
		for name, judge := range map[string]func([]string, time.Time) *certification{"new": roots.judge, "known": roots.certify} {
			b.Run(fmt.Sprintf("%s/parties=%d", name, size), func(b *testing.B) {
				for b.Loop() {
					if verdict := judge(header, noon); verdict.fault != nil {
						b.Fatal(verdict.fault)
					}
				}
			})
		}
	}
}
