package mandate

import (
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/internal/jose"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// Identity is what a token would be called if it verified. Nothing in it is authentic.
type Identity struct {
	// References.SDHash is empty if it cannot be computed.
	References References
	// IDs is the id of the closed mandate or, if its position in delegate_payload
	// cannot be told, the id of each position, up to 16.
	IDs []string
}

const maxPositions = 16

// Identify names a token without verifying it. It is as lenient as it can be, so that
// a damaged resend of a live attempt is recognised and never answered with a signed error.
func Identify(token string) Identity {
	token = strings.Trim(token, " \t\r\n")
	last := finalLink(token)
	jwt, _, terminated := strings.Cut(last, "~")
	identity := Identity{References: newReferences("", jwt, token)}
	signingInput, claims := peek(jwt)
	if claims == nil {
		return identity
	}
	if hash, err := sdjwt.HashOf(&sdjwt.JWT{Claims: claims}); err == nil && terminated {
		identity.References.SDHash = hash.Sum(last)
	}
	identity.IDs = possibleIDs(last, signingInput, claims)
	return identity
}

// IsCheckout reports whether a token ends in a Checkout Mandate, open or closed. It verifies nothing.
func IsCheckout(token string) bool {
	_, _, content, err := lastMandateOf(token)
	return err == nil && strings.HasPrefix(content.Members.Text("vct"), "mandate.checkout.")
}

// IdentifyCheckout reads a closed Checkout Mandate without verifying it. The checkout_hash is authentic
// only as far as someone trusted has signed one of the references. The error is a [*Refusal].
func IdentifyCheckout(token string) (refs References, checkoutHash string, err error) {
	parts, last, content, err := lastMandateOf(token)
	if err != nil {
		return References{}, "", err
	}
	if vct := content.Members.Text("vct"); vct != checkouts.closed {
		return References{}, "", Refuse(WrongType, "a closed Checkout Mandate has the vct %q, and this has %s", checkouts.closed, quote(vct))
	}
	if err := required(content.Members, "checkout_hash", validateTransactionID, &checkoutHash); err != nil {
		return References{}, "", Refuse(InvalidContent, "%v", err)
	}
	return newReferences(last.SDHash(), last.JWT().String(), parts.Token), checkoutHash, nil
}

// lastMandateOf reads the final link of a chain. Its content is empty unless it discloses exactly one mandate.
func lastMandateOf(token string) (parts sdjwt.Parts, last *sdjwt.SDJWT, content sdjwt.Content, err error) {
	if parts, err = sdjwt.Split(token); err == nil {
		last, err = sdjwt.Parse(parts.Last())
	}
	if err != nil {
		return parts, nil, content, refusalOf(err)
	}
	content, _ = last.Payload()
	return parts, last, content, nil
}

// finalLink returns the token from its last JWT on, leaving out a KB-JWT.
func finalLink(token string) string {
	if end := strings.LastIndexByte(token, '~'); end > 0 && token[end-1] != '~' {
		token = token[:end+1]
	}
	lastDot := max(0, strings.LastIndexByte(token, '.'))
	return token[strings.LastIndexByte(token[:lastDot], '~')+1:]
}

// peek reads a JWT's payload, whatever the state of its header and signature.
func peek(jwt string) (signingInput string, claims sdjwt.Object) {
	header, rest, _ := strings.Cut(jwt, ".")
	encoded, _, _ := strings.Cut(rest, ".")
	payload, err := jose.Decode(encoded)
	if err != nil {
		return "", nil
	}
	if claims, err = jose.ParseObject(payload); err != nil {
		return "", nil
	}
	return header + "." + encoded, claims
}

func possibleIDs(last, signingInput string, claims sdjwt.Object) []string {
	if parsed, err := sdjwt.Parse(last); err == nil {
		if _, one := parsed.Payload(); one {
			return []string{parsed.ID()}
		}
	}
	positions := maxPositions // if delegate_payload is itself in a disclosure
	var elements []any
	if json.Unmarshal(claims.Get("delegate_payload"), &elements) == nil {
		positions = min(positions, len(elements))
	}
	ids := make([]string, positions)
	for position := range ids {
		ids[position] = sdjwt.ContentID(signingInput, position)
	}
	return ids
}
