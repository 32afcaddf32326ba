package jose

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"math/big"
	"slices"
)

// The upper bound keeps a token from choosing how long its own check takes.
const minRSABits, maxRSABits = 2048, 8192

var curves = map[string]struct {
	curve     elliptic.Curve
	algorithm Algorithm
}{
	"P-256": {elliptic.P256(), ES256},
	"P-384": {elliptic.P384(), ES384},
	"P-521": {elliptic.P521(), ES512},
}

type publicJWK struct {
	Type      string `json:"kty"`
	Curve     string `json:"crv,omitempty"`
	X         string `json:"x,omitempty"`
	Y         string `json:"y,omitempty"`
	N         string `json:"n,omitempty"`
	E         string `json:"e,omitempty"`
	ID        string `json:"kid,omitempty"`
	Algorithm string `json:"alg,omitempty"`
	Use       string `json:"use,omitempty"`
}

func readJWK(members Object) (jwk publicJWK, err error) {
	text := func(name string) string {
		value := members.Get(name)
		if value != nil && value.Kind() != '"' {
			err = Errorf(Malformed, "the JWK's %s is not a string", name)
		}
		return string(Unquote(value))
	}
	jwk = publicJWK{
		Type: text("kty"), Curve: text("crv"), X: text("x"), Y: text("y"), N: text("n"), E: text("e"),
		ID: text("kid"), Algorithm: text("alg"), Use: text("use"),
	}
	return jwk, err
}

func describe(key crypto.PublicKey) (publicJWK, error) {
	switch key := key.(type) {
	case *ecdsa.PublicKey:
		point, err := key.Bytes()
		if err != nil {
			return publicJWK{}, Errorf(Malformed, "invalid ECDSA key: %v", err)
		}
		x, y := point[1:1+len(point)/2], point[1+len(point)/2:]
		return publicJWK{Type: "EC", Curve: key.Params().Name, X: Encode(x), Y: Encode(y)}, nil
	case ed25519.PublicKey:
		return publicJWK{Type: "OKP", Curve: "Ed25519", X: Encode(key)}, nil
	case *rsa.PublicKey:
		return publicJWK{Type: "RSA", N: Encode(key.N.Bytes()), E: Encode(big.NewInt(int64(key.E)).Bytes())}, nil
	}
	return publicJWK{}, Errorf(UnsupportedAlgorithm, "a %T is not an ECDSA, Ed25519 or RSA public key", key)
}

func (j publicJWK) publicKey() (*PublicKey, error) {
	switch {
	case j.Type == "EC" && curves[j.Curve].curve != nil:
		return j.ecdsaKey()
	case j.Type == "OKP" && j.Curve == "Ed25519":
		return j.ed25519Key()
	case j.Type == "RSA":
		return j.rsaKey()
	}
	return nil, Errorf(UnsupportedAlgorithm,
		"a JWK with kty %.20q and crv %.20q is not a P-256, P-384, P-521, Ed25519 or RSA key", j.Type, j.Curve)
}

func (j publicJWK) ecdsaKey() (*PublicKey, error) {
	x, errX := Decode(j.X)
	y, errY := Decode(j.Y)
	suite := curves[j.Curve]
	key, err := ecdsa.ParseUncompressedPublicKey(suite.curve, slices.Concat([]byte{4}, x, y))
	if errX != nil || errY != nil || len(x) != len(y) || err != nil {
		return nil, Errorf(Malformed, "the JWK's x and y are not a point of %s in base64url", j.Curve)
	}
	return &PublicKey{key: key, jwk: j, algorithms: []Algorithm{suite.algorithm}}, nil
}

func (j publicJWK) ed25519Key() (*PublicKey, error) {
	x, err := Decode(j.X)
	if err != nil || len(x) != ed25519.PublicKeySize {
		return nil, Errorf(Malformed, "the JWK's x is not %d bytes in base64url", ed25519.PublicKeySize)
	}
	if hasSmallOrder(x) {
		return nil, Errorf(UnsupportedAlgorithm, "the Ed25519 key has small order, so anyone can sign for it")
	}
	return &PublicKey{key: ed25519.PublicKey(x), jwk: j, algorithms: []Algorithm{EdDSA}}, nil
}

// hasSmallOrder reports whether an Ed25519 point's order divides 8. Orders 1, 2
// and 4 have y³ = y; order 8 has dy⁴ + 2y² = 1, where d = −121665/121666.
func hasSmallOrder(point []byte) bool {
	bigEndian := slices.Clone(point)
	slices.Reverse(bigEndian)
	bigEndian[0] &= 0x7f // the sign of x
	prime := new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), 255), big.NewInt(19))
	y := new(big.Int).SetBytes(bigEndian)
	y2 := new(big.Int).Exp(y, big.NewInt(2), prime)
	order8 := new(big.Int).Mul(y2, big.NewInt(-121665))
	order8.Add(order8, big.NewInt(2*121666)).Mul(order8, y2).Sub(order8, big.NewInt(121666))
	return y2.BitLen() <= 1 || order8.Mod(order8, prime).Sign() == 0
}

func (j publicJWK) rsaKey() (*PublicKey, error) {
	modulus, errN := Decode(j.N)
	exponent, errE := Decode(j.E)
	n, e := new(big.Int).SetBytes(modulus), new(big.Int).SetBytes(exponent)
	if errN != nil || errE != nil || n.Bit(0) == 0 || e.Bit(0) == 0 || e.BitLen() < 2 || e.BitLen() > 31 {
		return nil, Errorf(Malformed, "the JWK's n and e are not an RSA key in base64url")
	}
	if bits := n.BitLen(); bits < minRSABits || bits > maxRSABits {
		return nil, Errorf(UnsupportedAlgorithm, "an RSA key has %d to %d bits, not %d", minRSABits, maxRSABits, bits)
	}
	j.N, j.E = Encode(n.Bytes()), Encode(e.Bytes()) // Leading zeros would give one key two thumbprints.
	return &PublicKey{key: &rsa.PublicKey{N: n, E: int(e.Int64())}, jwk: j, algorithms: []Algorithm{RS256, PS256}}, nil
}
