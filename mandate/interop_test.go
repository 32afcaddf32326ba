package mandate

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/santhosh-tekuri/jsonschema/v6"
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

func TestWhatIsMintedFitsTheSchemas(t *testing.T) {
	const base = "https://ap2-protocol.org/schemas/"
	compiler := jsonschema.NewCompiler()
	for _, name := range []string{"payment_mandate", "open_payment_mandate", "types/merchant", "types/amount", "types/pisp", "types/payment_instrument"} {
		schema := must(jsonschema.UnmarshalJSON(bytes.NewReader(readShared(t, "ap2-schemas/ap2/"+name+".json"))))
		if err := compiler.AddResource(base+name+".json", schema); err != nil {
			t.Fatal(err)
		}
	}
	c := newCast()
	open, closed := c.fullest()
	for name, content := range map[string]Content{"open_payment_mandate": open, "payment_mandate": closed} {
		minted := must(jsonschema.UnmarshalJSON(strings.NewReader(lastMandate(must(Issue(c.issuer, content))))))
		if err := must(compiler.Compile(base + name + ".json")).Validate(minted); err != nil {
			t.Error(err)
		}
	}
}
