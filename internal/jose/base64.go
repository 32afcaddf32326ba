package jose

import (
	"encoding/base64"
	"strings"
)

var base64url = base64.RawURLEncoding.Strict()

// Encode returns data as unpadded base64url.
func Encode(data []byte) string { return base64url.EncodeToString(data) }

// Decode accepts only the spelling that [Encode] writes.
func Decode(text string) ([]byte, error) {
	// Even the strict decoder skips line breaks.
	if strings.Contains(text, "\n") || strings.Contains(text, "\r") {
		return nil, Errorf(Malformed, "a line break in base64url")
	}
	data, err := base64url.DecodeString(text)
	if err != nil {
		return nil, Errorf(Malformed, "not canonical unpadded base64url: %v", err)
	}
	return data, nil
}
