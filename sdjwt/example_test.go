package sdjwt_test

import (
	"fmt"
	"log"

	"github.com/mandated-ap2/mandated/sdjwt"
)

func Example() {
	type person struct {
		Name      string                      `json:"name"`
		Born      sdjwt.Disclosable[int]      `json:"born"`
		Countries []sdjwt.Disclosable[string] `json:"countries"`
	}
	key, err := sdjwt.GenerateKey(sdjwt.ES256, "issuer-1")
	if err != nil {
		log.Fatal(err)
	}
	issued, err := sdjwt.Issue(key, person{
		Name:      "Holder",
		Born:      sdjwt.Disclose(1990),
		Countries: []sdjwt.Disclosable[string]{sdjwt.Disclose("DE"), sdjwt.Disclose("FR")},
	}, sdjwt.Options{})
	if err != nil {
		log.Fatal(err)
	}

	presented, err := sdjwt.Present(issued, func(d sdjwt.Disclosure) bool { return d.Path.String() == "/countries/1" })
	if err != nil {
		log.Fatal(err)
	}

	chain, err := sdjwt.Verify(presented, func(root *sdjwt.SDJWT) error { return root.JWT().Verify(key.Public()) })
	if err != nil {
		log.Fatal(err)
	}
	claims := chain.Links[0].Claims()
	fmt.Printf("%s\nwithheld in %q\n", claims.JSON, claims.Withheld)
	// Output:
	// {"countries":["FR"],"name":"Holder"}
	// withheld in ["/countries" ""]
}
