package sdjwt

import (
	"crypto/sha256"
	"crypto/sha512"
	"strconv"

	"github.com/mandated-ap2/mandated/internal/jose"
)

// Hash is a value of _sd_alg. The zero value is SHA-256.
type Hash int

// The supported hashes.
const (
	SHA256 Hash = iota
	SHA384
	SHA512
)

// HashOf returns the hash that a JWT's _sd_alg names.
func HashOf(jwt *JWT) (Hash, error) {
	name := jwt.Claims.Get("_sd_alg")
	if name == nil {
		return SHA256, nil
	}
	for hash := SHA256; hash <= SHA512; hash++ {
		if string(jose.Unquote(name)) == hash.String() {
			return hash, nil
		}
	}
	return 0, jose.Errorf(UnsupportedAlgorithm, "_sd_alg %.40s is not sha-256, sha-384 or sha-512", name)
}

// String returns the name that _sd_alg uses.
func (h Hash) String() string {
	switch h {
	case SHA384:
		return "sha-384"
	case SHA512:
		return "sha-512"
	default:
		return "sha-256"
	}
}

// Sum returns the hash of text in base64url.
func (h Hash) Sum(text string) string {
	switch h {
	case SHA384:
		sum := sha512.Sum384([]byte(text))
		return jose.Encode(sum[:])
	case SHA512:
		sum := sha512.Sum512([]byte(text))
		return jose.Encode(sum[:])
	default:
		sum := sha256.Sum256([]byte(text))
		return jose.Encode(sum[:])
	}
}

// ContentID names one element of a delegate_payload by what was signed: the
// JWT's header.payload and the element's position. Showing other disclosures or
// respelling the signature, which need no key, leave it the same.
//
// An id is 32 URL-safe characters, of which the first is a letter.
func ContentID(signingInput string, position int) string {
	content := append(make([]byte, 0, 1024), signingInput...)
	sum := sha256.Sum256(strconv.AppendInt(append(content, '~'), int64(position), 10))
	sum[0] &= 0x7f // A leading "-" would read as a flag on a command line.
	return jose.Encode(sum[:24])
}
