package sdjwt_test

import (
	"errors"
	"io/fs"
	"os"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/mandated-ap2/mandated/sdjwt"
)

type vectorFile struct {
	Trust map[string]struct {
		JWKS sdjwt.KeySet `json:"jwks"`
	} `json:"trust"`
	Vectors []struct {
		Name      string           `json:"name"`
		Token     string           `json:"token"`
		IssuerKey *sdjwt.PublicKey `json:"issuer_key"`
		Claims    any              `json:"claims"`
		SDHash    string           `json:"sd_hash"`
	} `json:"vectors"`
}

func readVectors(t *testing.T, name string) (file vectorFile) {
	t.Helper()
	data, err := os.ReadFile("../../shared/data/" + name)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip(err)
	}
	if err := json.Unmarshal(must(data, err), &file); err != nil || len(file.Vectors) == 0 {
		t.Fatalf("no vectors in %s: %v", name, err)
	}
	return file
}

func TestRFC9901Vectors(t *testing.T) {
	for _, v := range readVectors(t, "rfc9901-tokens.json").Vectors {
		t.Run(v.Name, func(t *testing.T) {
			chain, err := sdjwt.Verify(v.Token, trusting(v.IssuerKey))
			if err != nil {
				t.Fatal(err)
			}
			var claims any
			must(0, json.Unmarshal(chain.Links[0].Claims().JSON, &claims))
			if diff := cmp.Diff(v.Claims, claims); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAP2SDKChains(t *testing.T) {
	file := readVectors(t, "ap2-sdk-tokens.json")
	for _, v := range file.Vectors {
		if v.SDHash == "" { // One that AP2 refuses, perhaps for its chain.
			_, err := must(sdjwt.Split(v.Token)).Parse(0)
			wantReason(t, v.Name, err, "")
			continue
		}
		chain, err := sdjwt.Verify(v.Token, trusting(file.Trust["wallet"].JWKS.Keys[0]))
		if err != nil {
			t.Errorf("%s: %v", v.Name, err)
		} else if got := chain.Links[len(chain.Links)-1].SDHash(); got != v.SDHash {
			t.Errorf("%s: sd_hash is %s, want %s", v.Name, got, v.SDHash)
		}
	}
}
