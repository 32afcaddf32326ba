package mandate

import (
	"errors"
	"io/fs"
	"os"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/sdjwt"
)

const sharedData = "../../shared/data/"

func readShared(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(sharedData + name)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("%s is absent", sharedData+name)
	}
	return must(data, err)
}

func TestTokensFromTheSDK(t *testing.T) {
	var sdk struct {
		At          time.Time        `json:"at"`
		Trust       map[string]Party `json:"trust"`
		CheckoutJWT string           `json:"checkout_jwt"`
		Vectors     []struct {
			Name     string `json:"name"`
			Audience string `json:"audience"`
			Token    string `json:"token"`
			Reason   Reason `json:"reason"`
			SDHash   string `json:"sd_hash"`
			JWTHash  string `json:"jwt_hash"`
		} `json:"vectors"`
	}
	if err := json.Unmarshal(readShared(t, "ap2-sdk-tokens.json"), &sdk); err != nil {
		t.Fatal(err)
	}
	for _, v := range sdk.Vectors {
		c := newCast()
		c.parties, c.request.CheckoutJWT, c.policy = sdk.Trust, sdk.CheckoutJWT, Policy{Audiences: []string{v.Audience}, Now: sdk.At}
		if v.Audience == "merchant" {
			got := must(AssessCheckout(v.Token, must(NewTrust(sdk.Trust)), c.policy))
			if got.Refusal != nil || got.References.SDHash != v.SDHash || got.Payment.TransactionID != sdjwt.SHA256.Sum(sdk.CheckoutJWT) {
				t.Errorf("%s: got %v, %+v and %+v", v.Name, got.Refusal, got.References, got.Payment)
			}
			v.Reason = WrongType // a Checkout Mandate pays nothing
		}
		if got, detail := c.verdict(v.Token); got != v.Reason {
			t.Errorf("%s: got %q (%s), want %q", v.Name, got, detail, v.Reason)
		} else if got == "" {
			if references := must(c.assess(v.Token)).References; references.SDHash != v.SDHash || references.JWT != v.JWTHash {
				t.Errorf("%s: got %+v, want %s and %s", v.Name, references, v.SDHash, v.JWTHash)
			}
		}
	}
}
